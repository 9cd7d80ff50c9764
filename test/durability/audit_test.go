//go:build unix

package durability

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func (s site) audit(args ...string) string {
	s.t.Helper()
	out, err := s.command(append([]string{"audit"}, args...)...).CombinedOutput()
	if err != nil {
		s.t.Errorf("audit %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// A shipper reads "stockade audit tail --follow".
type shipper struct {
	t     *testing.T
	cmd   *exec.Cmd
	pipe  io.ReadCloser
	lines *bufio.Scanner
	said  strings.Builder
}

func (s site) shipper(after uint64) *shipper {
	sh := &shipper{t: s.t, cmd: s.command("audit", "tail", "--follow", "--after", fmt.Sprint(after))}
	var err error
	sh.pipe, err = sh.cmd.StdoutPipe()
	must(s.t, err)
	sh.lines, sh.cmd.Stderr = bufio.NewScanner(sh.pipe), &sh.said
	must(s.t, sh.cmd.Start())
	kill := func() { _ = sh.cmd.Process.Kill() }
	giveUp := time.AfterFunc(time.Minute, kill)
	s.t.Cleanup(func() { giveUp.Stop(); kill() })
	return sh
}

type shipped struct {
	Seq       uint64
	Kind      string
	Arguments struct{ ID string }
}

func (sh *shipper) next() (d shipped) {
	sh.t.Helper()
	if !sh.lines.Scan() {
		sh.t.Fatalf("tail ended: %v\n%s", sh.cmd.Wait(), &sh.said)
	}
	must(sh.t, json.Unmarshal(sh.lines.Bytes(), &d))
	return d
}

func (sh *shipper) endsCleanly() {
	sh.t.Helper()
	if err := sh.cmd.Wait(); err != nil || sh.said.Len() > 0 {
		sh.t.Errorf("tail ended with %v\n%s", err, &sh.said)
	}
}

// churn runs guards, of which some are killed, beside upkeep that is killed
// too, and returns the calls that were answered.
func (s site) churn(upkeep ...string) (answered []string) {
	var mu sync.Mutex
	var all sync.WaitGroup
	stop := make(chan struct{})
	for i := range 3 {
		g := s.guard()
		all.Go(func() {
			defer g.end()
			for n := 0; ; n++ {
				id := fmt.Sprint(i, "/", n)
				if a, err := g.try(call{"list_items", arguments{"id": id}}); err != nil || a.refused {
					s.t.Errorf("call %s: %v %s", id, err, a.text)
					return
				}
				mu.Lock()
				answered = append(answered, id)
				mu.Unlock()
				select {
				case <-stop:
					if i > 0 {
						_ = g.cmd.Process.Kill()
					}
					return
				case <-time.After(2 * time.Millisecond):
				}
			}
		})
	}
	for round := range 6 {
		began := time.Now()
		s.audit(upkeep...)
		took := time.Since(began)
		// A whole run sets the scale of time, so that the kills fall all through one.
		doomed := s.command(append([]string{"audit"}, upkeep...)...)
		must(s.t, doomed.Start())
		time.Sleep(took * time.Duration(4+round) / 10)
		_ = doomed.Process.Kill()
		_ = doomed.Wait()
		s.verifyAudit()
	}
	close(stop)
	all.Wait()
	s.verifyAudit()
	return answered
}

func (s site) oneCall(id string) {
	g := s.guard()
	g.passes(call{"list_items", arguments{"id": id}})
	g.end()
}

func TestShipperGetsEachDecisionOnceAcrossRotations(t *testing.T) {
	s := newSite(t, "", "")
	sh := s.shipper(0) // before there is a log
	s.oneCall("first")
	answered := s.churn("rotate")
	s.oneCall("last")
	if files, _ := filepath.Glob(filepath.Join(s.home, "audit", "audit-*.jsonl")); len(files) == 0 {
		t.Fatal("nothing was rotated")
	}

	seen, last := map[string]int{}, uint64(0)
	for n := 0; seen["last"] == 0; n++ {
		if n == len(answered)/2 { // its pipe may be full by now
			must(t, sh.cmd.Process.Signal(syscall.SIGTERM))
			sh.endsCleanly()
			sh = s.shipper(last)
		}
		d := sh.next()
		if d.Seq <= last {
			t.Fatalf("ID %d came after %d", d.Seq, last)
		}
		if last = d.Seq; d.Kind == "tool_call" {
			seen[d.Arguments.ID]++
		}
	}
	for _, id := range append(answered, "first") {
		if seen[id] != 1 {
			t.Errorf("call %s was shipped %d times", id, seen[id])
		}
	}
	must(t, sh.pipe.Close())
	sh.endsCleanly()
}

func TestGuardsPruneBesideAPerson(t *testing.T) {
	s := newSite(t, "", "")
	s.audit("prune", "--keep", "4KB", "--auto", "--yes")
	for n := range 6 {
		s.oneCall(fmt.Sprint(n))
	}
	if said := s.audit("verify"); !strings.Contains(said, "to keep 4KB") {
		t.Fatalf("the guards pruned nothing:\n%s", said)
	}
	s.churn("prune", "--keep", "1KB", "--yes")

	s.audit("prune", "--keep", "all", "--auto", "--yes")
	s.oneCall("kept")
	must(t, os.Remove(strings.TrimSpace(s.audit("rotate"))))
	s.oneCall("after")
	if out, _ := s.command("audit", "verify").Output(); !strings.Contains(string(out), "no prune accounts for them") {
		t.Errorf("a plain deletion passed for a prune:\n%s", out)
	}
}
