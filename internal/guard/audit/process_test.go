package audit

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const childDir = "AUDIT_TEST_CHILD_DIR"

// child runs one test again in a process of its own, with childDir set.
func child(t *testing.T, f folder, test string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+test+"$")
	cmd.Env = append(os.Environ(), childDir+"="+string(f), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// writeUntilKilled prints each record's session once Append has returned.
func writeUntilKilled(t *testing.T, f folder) {
	l := f.open(t)
	for i := range 20_000 {
		r := record(i)
		r.Session = fmt.Sprintf("ack %d %d", os.Getpid(), i)
		check(t, l.Append(r))
		fmt.Println(r.Session)
	}
	time.Sleep(time.Minute)
}

func TestKilledProcessesLoseNothing(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		writeUntilKilled(t, folder(dir))
		return
	}
	const writers = 4
	// The folder is new, so the first round also races to make the key.
	f := folder(filepath.Join(t.TempDir(), "audit"))
	acked := map[string]bool{}
	for _, records := range []int{1, 200, batchSize + 10} {
		results := make(chan []string, writers)
		for range writers {
			cmd := child(t, f, "TestKilledProcessesLoseNothing")
			out, err := cmd.StdoutPipe()
			check(t, err)
			check(t, cmd.Start())
			go func() {
				var lines []string
				for s := bufio.NewScanner(out); s.Scan(); {
					if lines = append(lines, s.Text()); len(lines) == records {
						_ = cmd.Process.Kill()
					}
				}
				_ = cmd.Wait()
				results <- lines
			}()
		}
		for range writers {
			for _, line := range <-results {
				if !strings.HasPrefix(line, "ack ") {
					t.Fatalf("a writer said %q", line)
				}
				acked[line] = true
			}
			if v := f.verify(t); len(v.Problems) > 0 {
				t.Fatalf("among running writers: %+v", v.Problems)
			}
		}
	}

	f.session(t, 1)
	if v := f.verify(t); len(v.Problems) > 0 || v.Unsigned > 0 || v.Records < writers*batchSize {
		t.Fatalf("after the kills: %+v", v)
	}
	for _, line := range f.lines(t) {
		e, err := parseLine(line[:len(line)-1])
		check(t, err)
		delete(acked, e.Session)
	}
	if len(acked) > 0 {
		t.Fatalf("%d acknowledged records are not in the log", len(acked))
	}
}
