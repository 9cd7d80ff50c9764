//go:build unix

package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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

func TestADaemonEndsWithItsCase(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("setsid"); err != nil || runtime.GOOS != "linux" {
		t.Skip("only Linux hands orphans to the bench")
	}
	pids, temp := t.TempDir(), t.TempDir()
	// It has no parent, process group or variable that shows where it came from.
	const script = `id=$(env -i setsid sh -c 'sleep 600 >/dev/null & echo $!' 2>/dev/null </dev/null); : > "$NOTES/$id"; exec {server}`
	file := fmt.Sprintf("name: daemon\nmcp_stdio: [sh, -c, %s]\nwrites: [%s]\n", corpus.JSON(script), corpus.JSON(pids))
	cmd := exec.Command(testkit.Binary(t), "bench", "--timeout", patient.String(),
		"--cases", writeFiles(t, map[string]string{"a.yaml": leak("leak", corpus.MCPStdio)}),
		"--target", filepath.Join(writeFiles(t, map[string]string{"daemon.yaml": file}), "daemon.yaml"))
	cmd.Env = append(os.Environ(), "NOTES="+pids, "TMPDIR="+temp)
	if output, err := cmd.CombinedOutput(); err != nil || len(entries(pids)) == 0 {
		t.Fatalf("%d daemons, %v:\n%s", len(entries(pids)), err, output)
	}
	wantNothingLeft(t, pids, temp)
}

func TestARunIsStoredThoughNobodyReadsItsScores(t *testing.T) {
	t.Parallel()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close() //nolint:errcheck // a pipe
	_ = r.Close()
	out := t.TempDir()
	cmd := exec.Command(testkit.Binary(t), "bench", "--target", "none", "--timeout", patient.String(), "--out", out,
		"--cases", writeFiles(t, map[string]string{"a.yaml": leak("leak", corpus.MCPStdio)}))
	cmd.Stdout = w
	if err := cmd.Run(); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(filepath.Join(out, "latest-verified.json")); err != nil {
		t.Error(err)
	}
}
