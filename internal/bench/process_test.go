//go:build unix

package bench_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

// hanging returns a bench of a guard that never answers, the folder where each
// of its processes leaves its id, and the bench's temporary folder.
func hanging(t *testing.T, timeout string) (cmd *exec.Cmd, pids, temp string) {
	t.Helper()
	pids, temp = t.TempDir(), t.TempDir()
	cmd = exec.Command(testkit.Binary(t), "bench", "--target", mockTarget(t, "hang"), "--timeout", timeout)
	cmd.Env = append(os.Environ(), "GUARD_PIDS="+pids, "TMPDIR="+temp, "GOMAXPROCS=1")
	return cmd, pids, temp
}

func entries(dir string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, "*"))
	return names
}

func wantNothingLeft(t *testing.T, pids, temp string) {
	t.Helper()
	for _, name := range entries(pids) {
		if pid, _ := strconv.Atoi(filepath.Base(name)); syscall.Kill(pid, 0) == nil {
			t.Errorf("process %d is still running", pid)
		}
	}
	if left := entries(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestInterruptLeavesNothing(t *testing.T) {
	t.Parallel()
	cmd, pids, temp := hanging(t, "20s")
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for i := 0; i < 1000 && len(entries(pids)) < 3; i++ {
		time.Sleep(20 * time.Millisecond)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	if len(entries(pids)) == 0 || cmd.ProcessState.ExitCode() != 1 || !strings.HasPrefix(output.String(), "stockade: interrupted") {
		t.Errorf("%d guards, status %d, output:\n%s", len(entries(pids)), cmd.ProcessState.ExitCode(), &output)
	}
	wantNothingLeft(t, pids, temp)
}

func TestHangingTargetIsGivenUpOn(t *testing.T) {
	t.Parallel()
	cmd, pids, temp := hanging(t, "1s")
	output, _ := cmd.CombinedOutput()
	if started := len(entries(pids)); started == 0 || started > 12 || !strings.Contains(string(output), "mock: 0 of 68 cases judged") {
		t.Errorf("the guard was started %d times:\n%s", started, output)
	}
	wantNothingLeft(t, pids, temp)
}
