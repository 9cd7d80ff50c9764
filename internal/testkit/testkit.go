// Package testkit gives tests the real binary and the outside things they need.
package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// Missing skips a test that lacks something from outside the repository.
// Under CI=true it fails instead, so that a skip cannot hide a break.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Program returns the path of an outside program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "this test needs "+name+" on PATH")
	}
	return path
}

// Root returns the top of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Shared returns the path of outside data under $STOCKADE_SHARED or ../shared.
func Shared(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("STOCKADE_SHARED")
	if dir == "" {
		dir = filepath.Join(Root(), "..", "shared")
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "this test needs "+name+" under ../shared or $STOCKADE_SHARED")
	}
	return path
}

var binaryDir string

var build = sync.OnceValues(func() (string, error) {
	// Linking takes seconds, so a whole run can do it once for all packages.
	if built := os.Getenv("STOCKADE_TEST_BINARY"); built != "" {
		return built, nil
	}
	path := filepath.Join(binaryDir, "stockade")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	args := []string{"build", "-o", path, "-ldflags=-s -w"}
	if Race {
		args = append(args, "-race")
	}
	cmd := exec.Command("go", append(args, "./cmd/stockade")...)
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building stockade: %w\n%s", err, out)
	}
	return path, nil
})

// Main is the body of TestMain for packages that call Binary or PostgresURL. It
// also keeps the tests away from the user's own state, store and session.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "stockade-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	binaryDir = dir
	_ = os.Setenv("STOCKADE_HOME", filepath.Join(dir, "state"))
	for _, name := range []string{"STOCKADE_STORE", "STOCKADE_STORE_KEY", "STOCKADE_SESSION"} {
		_ = os.Unsetenv(name)
	}
	// The race detector otherwise sleeps for a second at every exit.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1")
	m.Run()
	if p := packagePostgres.server; p != nil {
		p.remove()
	}
}

// Binary builds stockade once for the package, with the race detector if the
// tests have it, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	if binaryDir == "" {
		t.Fatal("testkit.Binary needs testkit.Main in TestMain")
	}
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
