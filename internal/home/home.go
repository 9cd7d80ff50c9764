// Package home finds the folder where Stockade keeps its state.
package home

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Variable names the state folder.
const Variable = "STOCKADE_HOME"

// The folders within the state folder.
const (
	Audit     = "audit"
	Authority = "proxy-ca"
	Runs      = "agent-runs"
	Backups   = "client-backups"
)

// Dir returns $STOCKADE_HOME, or else the user's own state folder. It creates nothing.
func Dir() (string, error) {
	if dir := os.Getenv(Variable); dir != "" {
		return filepath.Abs(dir)
	}
	base, err := stateDir()
	if err != nil {
		return "", fmt.Errorf("cannot find a state folder (%w): set STOCKADE_HOME", err)
	}
	return filepath.Join(base, "stockade"), nil
}

func stateDir() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%, which does not roam
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, ".local", "state"), err
}

// IsDedicated reports whether a state folder holds nothing but what Stockade puts there.
func IsDedicated(dir string) bool {
	entries, _ := os.ReadDir(dir) // one that is missing has nothing else in it
	return !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return !slices.Contains([]string{Audit, Authority, Runs, Backups}, e.Name()) && !strings.HasPrefix(strings.TrimPrefix(e.Name(), "."), "store.db")
	})
}
