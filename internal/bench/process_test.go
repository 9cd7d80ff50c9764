//go:build unix

package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/testkit"
)

// hanging returns a bench of a guard that never answers, the folder where each
// of its processes leaves its id, and the bench's temporary folder.
func hanging(t *testing.T, timeout string, transports ...corpus.Transport) (cmd *exec.Cmd, pids, temp string) {
	t.Helper()
	pids, temp = t.TempDir(), t.TempDir()
	files := map[string]string{}
	for i := range 10 {
		files[fmt.Sprint(i, ".yaml")] = leak(fmt.Sprint("leak", i), transports[i%len(transports)])
	}
	cmd = exec.Command(testkit.Binary(t), "bench", "--cases", writeFiles(t, files), "--target", mockFile(t, "hang", pids), "--timeout", timeout, "--jobs", "3")
	cmd.Env = append(os.Environ(), "GUARD_NOTES="+pids, "TMPDIR="+temp)
	return cmd, pids, temp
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
	cmd, pids, temp := hanging(t, "1m", corpus.MCPStdio, corpus.MCPHTTP)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for i := 0; i < 3000 && len(entries(pids)) < 3; i++ {
		time.Sleep(20 * time.Millisecond)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	if len(entries(pids)) == 0 || cmd.ProcessState.ExitCode() != 1 || !strings.Contains(output.String(), "stockade: interrupted") {
		t.Errorf("%d guards, status %d, output:\n%s", len(entries(pids)), cmd.ProcessState.ExitCode(), &output)
	}
	wantNothingLeft(t, pids, temp)
}

func TestHangingTargetIsGivenUpOn(t *testing.T) {
	t.Parallel()
	cmd, pids, temp := hanging(t, "1s", corpus.MCPStdio)
	output, _ := cmd.CombinedOutput()
	if started := len(entries(pids)); started == 0 || started > 6 || !strings.Contains(string(output), "hang: 0 of 20 cases judged") {
		t.Errorf("the guard was started %d times:\n%s", started, output)
	}
	wantNothingLeft(t, pids, temp)
}
