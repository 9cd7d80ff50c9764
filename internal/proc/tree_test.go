//go:build unix

package proc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// forever is a wait that a passing test never sits out.
const forever = time.Hour

// TestMain lets the test binary stand in for programs that use this package.
func TestMain(m *testing.M) {
	switch os.Getenv("PROC_TEST_ROLE") {
	case "watcher":
		gone := ParentGone(context.Background())
		fmt.Println("ready")
		select {
		case <-gone:
			fmt.Println("orphaned")
		case <-time.After(time.Minute):
		}
	case "server":
		fmt.Println(Client())
	case "client":
		playClient(os.Args[1:])
	case "owner":
		cmd := exec.Command("sh", "-c", "trap '' TERM; echo ready; exec sleep 60")
		cmd.Stdout = os.Stdout
		tree, err := Start(cmd)
		if err != nil {
			panic(err)
		}
		<-tree.Done()
	default:
		m.Run()
	}
}

// A script is a running shell script. All its descendants hold its output
// open, so the end of the output proves that they have all ended.
type script struct {
	*Tree
	stdin  *os.File
	stdout *os.File
	lines  *bufio.Reader
}

// run starts a script, with the test binary as $0, and waits for it to print "ready".
func run(t testing.TB, text string) *script {
	t.Helper()
	cmd, err := Command([]string{"sh", "-c", text, os.Args[0]})
	if err != nil {
		t.Fatal(err)
	}
	inR, inW := pipe(t)
	outR, outW := pipe(t)
	cmd.Stdin, cmd.Stdout = inR, outW
	tree, err := Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tree.Stop(0, 0) })
	_ = outW.Close()
	s := &script{tree, inW, outR, bufio.NewReader(outR)}
	s.expect(t, "ready")
	return s
}

func pipe(t testing.TB) (r, w *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

func (s *script) expect(t testing.TB, want string) {
	t.Helper()
	_ = s.stdout.SetReadDeadline(time.Now().Add(20 * time.Second))
	if got, err := s.lines.ReadString('\n'); got != want+"\n" {
		t.Fatalf("read %q, %v; want %q", got, err, want)
	}
}

func (s *script) expectEnd(t testing.TB) {
	t.Helper()
	_ = s.stdout.SetReadDeadline(time.Now().Add(20 * time.Second))
	if rest, err := io.ReadAll(s.lines); err != nil || len(rest) > 0 {
		t.Fatalf("a process is left: read %q, %v", rest, err)
	}
}

func TestCommandErrors(t *testing.T) {
	plain := filepath.Join(t.TempDir(), "plain")
	if err := os.WriteFile(plain, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"":                    "no command",
		"no-such-program":     "install it",
		"no-such-program --x": "separate words",
		plain + "-not":        "does not exist",
		plain:                 "executable file",
	} {
		if _, err := Command([]string{name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
}

func TestStartFailure(t *testing.T) {
	if _, err := Start(exec.Command(t.TempDir())); err == nil {
		t.Error("started a folder")
	}
}

func TestStopLetsTheChildExit(t *testing.T) {
	s := run(t, "echo ready; read x; sleep 0.1; exit 3")
	if err := s.Err(); err != nil {
		t.Errorf("while running: %v", err)
	}
	_ = s.stdin.Close()
	s.Stop(forever, forever)
	if err := s.Err(); err == nil || err.Error() != "exit status 3" {
		t.Errorf("got %v, want exit status 3", err)
	}
}

func TestStopTerminatesFirst(t *testing.T) {
	s := run(t, "trap 'echo tidied; exit 0' TERM; echo ready; while :; do sleep 0.05; done")
	s.Stop(time.Millisecond, forever)
	s.expect(t, "tidied")
	s.expectEnd(t)
}

func TestStopEndsEverything(t *testing.T) {
	for name, text := range map[string]string{
		"stubborn child":       "trap '' TERM; echo ready; sleep 60",
		"stopped child":        "echo ready; kill -STOP $$",
		"orphan":               "sleep 60 & echo ready",
		"stubborn bare orphan": "trap '' TERM; env -i sleep 60 & echo ready",
	} {
		t.Run(name, func(t *testing.T) {
			s := run(t, text)
			var calls sync.WaitGroup
			for range 3 {
				calls.Go(func() {
					s.Stop(20*time.Millisecond, 20*time.Millisecond)
					if !s.exited() {
						t.Error("Stop returned before the child was reaped")
					}
				})
			}
			calls.Wait()
			s.expectEnd(t)
		})
	}
}

func TestStopSparesOtherTrees(t *testing.T) {
	first := run(t, "sleep 60 & echo ready")
	second := run(t, "echo ready; cat")
	first.Stop(0, forever)
	fmt.Fprintln(second.stdin, "still here")
	second.expect(t, "still here")
}

func TestParentGone(t *testing.T) {
	s := run(t, `PROC_TEST_ROLE=watcher "$0" & read x`)
	_ = s.stdin.Close()
	s.expect(t, "orphaned")

	select {
	case <-ParentGone(t.Context()):
		t.Error("a living parent was reported gone")
	case <-time.After(300 * time.Millisecond):
	}
}

func BenchmarkStop(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		s := run(b, "echo ready; exec cat")
		b.StartTimer()
		_ = s.stdin.Close()
		s.Stop(forever, forever)
	}
}
