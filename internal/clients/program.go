package clients

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf8"

	"stockade.example/stockade/internal/clientconfig"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/home"
)

// OwnWrapper returns the wrapper that starts this program, with this state, from any folder and environment.
func OwnWrapper(policyName string) (w clientconfig.Wrapper, err error) {
	if w.Program, err = ownProgram(); err != nil {
		return w, err
	}
	if w.Policy = policyName; policyName != "" && !policy.IsPreset(policyName) {
		if w.Policy, err = filepath.Abs(policyName); err != nil {
			return w, err
		}
	}
	// Clients hand their servers few variables, and those started from a desktop never saw the shell's.
	if os.Getenv(home.Variable) != "" || runtime.GOOS == "linux" && os.Getenv("XDG_STATE_HOME") != "" {
		if w.Home, err = home.Dir(); err != nil {
			return w, err
		}
	}
	for _, path := range []string{w.Program, w.Policy, w.Home} {
		if !utf8.ValidString(path) || strings.Contains(path, "${") {
			return w, fmt.Errorf("clients would misread the path %q; move it to one that is UTF-8 and has no ${", path)
		}
	}
	return w, nil
}

// ownProgram prefers the link by which we were started, which outlasts an upgrade, to its target.
func ownProgram() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	if isGoRun(path) {
		return "", fmt.Errorf("%s was built by 'go run', which will delete it\nrun 'go install ./cmd/stockade', and then 'stockade install'", path)
	}
	if link, err := exec.LookPath(os.Args[0]); err == nil && clientconfig.IsStockade(link) && sameFile(link, path) {
		return filepath.Abs(link)
	}
	return path, CheckName(path)
}

// CheckName refuses a program under another name than ours, by which we know
// a wrapped server, and the guard knows an agent that would unwrap one.
func CheckName(program string) error {
	if !clientconfig.IsStockade(program) {
		return fmt.Errorf("to change clients' configs, this program's name must start with \"stockade\"\nrename %s, and run it again", program)
	}
	return nil
}

// isGoRun knows the go command's temporary folder, and the form of a program in its cache.
func isGoRun(path string) bool {
	folder := filepath.Base(filepath.Dir(path))
	return folder == "exe" && strings.Contains(filepath.ToSlash(path), "/go-build") ||
		len(folder) == 2*sha256.Size+len("-d") && strings.HasSuffix(folder, "-d")
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
