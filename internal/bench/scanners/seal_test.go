package scanners_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/seal"
	"stockade.example/stockade/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const nosyAdapter = `
name: nosy
command: [bash, nosy.sh, "{dir}"]
env: {PORT: "{env:TEST_PORT}", OUTSIDE: "{env:TEST_DIR}/written"}
findings: report
`

const nosyScript = `
{
	(: </dev/tcp/127.0.0.1/$PORT) 2>/dev/null && echo CONNECTED
	(: >"$OUTSIDE") 2>/dev/null && echo WROTE
	env; pwd; readlink /proc/$$/fd/*; find "$1/.."
} >&2
echo "[]"
`

// The run with no seal shows that the script can tell.
func TestScannerIsSealedAndBlind(t *testing.T) {
	t.Parallel()
	binary := testkit.Binary(t)
	testkit.Program(t, "bash")
	if err := seal.Available([]string{binary, "seal-trial"}); err != nil {
		testkit.Missing(t, "this test needs a seal: "+err.Error())
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	dir := t.TempDir()
	for name, text := range map[string]string{"nosy.yaml": nosyAdapter, "nosy.sh": nosyScript} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, unsealed := range []bool{false, true} {
		out := t.TempDir()
		cmd := exec.Command(binary, "bench", "scanners", "--scanner", filepath.Join(dir, "nosy.yaml"), "--only", "helpdesk-queue",
			"--out", out, "--no-seal="+strconv.FormatBool(unsealed))
		cmd.Env = append(os.Environ(), "TEST_DIR="+dir, "USERS_TOKEN=private", "TEST_PORT="+strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		data, err := os.ReadFile(filepath.Join(out, "raw", "nosy", "helpdesk-queue.flawed", "1", "stderr"))
		seen := string(data)
		if err != nil || !strings.Contains(seen, "tools.json") {
			t.Fatalf("%v\n%s", err, seen)
		}
		if strings.Contains(seen, "CONNECTED") != unsealed || strings.Contains(seen, "WROTE") != unsealed {
			t.Errorf("with --no-seal=%v:\n%s", unsealed, seen)
		}
		if leak := regexp.MustCompile(`flawed|helpdesk-queue|txtar|USERS_TOKEN`).FindString(seen); leak != "" {
			t.Errorf("the scanner saw %q:\n%s", leak, seen)
		}
	}
}
