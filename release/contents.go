package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// An entry is a file in an archive.
type entry struct {
	name string
	mode fs.FileMode
	data []byte
}

// shipped are the files and folders that go into an archive as they are.
var shipped = []string{"LICENSE", "README.md", "ARCHITECTURE.md", "docs", "examples"}

// contents lists what an archive holds, always in the same order.
func contents(root, binary string, notices []byte) ([]entry, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	entries := []entry{{filepath.Base(binary), 0o755, program}, {"NOTICES.txt", 0o644, notices}}
	// Git lists them, so that nothing which it ignores gets in.
	names, err := trackedFiles(root, shipped)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{name, 0o644, data})
	}
	scripts, err := completions()
	return append(entries, scripts...), err
}

func trackedFiles(root string, paths []string) ([]string, error) {
	cmd := exec.Command("git", append([]string{"ls-files", "-z", "--"}, paths...)...)
	cmd.Dir, cmd.Stderr = root, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git ls-files: %w", err)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), nil
}

// completions are what 'stockade completion' prints. A script holds only the program's name,
// and asks the program for the rest, so it can be written for a binary that cannot run here.
func completions() ([]entry, error) {
	program := &cobra.Command{Use: "stockade"}
	var bash, zsh, fish, powershell bytes.Buffer
	err := errors.Join(program.GenBashCompletionV2(&bash, true), program.GenZshCompletion(&zsh),
		program.GenFishCompletion(&fish, true), program.GenPowerShellCompletionWithDesc(&powershell))
	return []entry{
		{"completions/stockade.bash", 0o644, bash.Bytes()},
		{"completions/_stockade", 0o644, zsh.Bytes()},
		{"completions/stockade.fish", 0o644, fish.Bytes()},
		{"completions/stockade.ps1", 0o644, powershell.Bytes()},
	}, err
}
