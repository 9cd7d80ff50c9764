package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type stoppable struct {
	http.HandlerFunc
	told chan struct{}
}

func (s stoppable) Shutdown(context.Context) error { close(s.told); return nil }

func TestDrainFinishesWorkAndRefusesMore(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	h := stoppable{func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-release
		fmt.Fprint(w, "done ", r.Context().Err())
	}, make(chan struct{})}
	var said strings.Builder
	s := start(t, Options{Diagnostics: &said}, h)
	s.dial() // one that never asks holds nothing up
	waiting := s.dial().send("GET /")
	<-arrived
	s.begin()
	<-h.told
	for _, line := range []string{"GET /healthz", "GET /"} {
		if got := s.ask(line); got.status != http.StatusServiceUnavailable {
			t.Errorf("%s: %v", line, got)
		}
	}
	close(release)
	if got := waiting.reply(); got.body != "done <nil>" {
		t.Errorf("the request in flight got %v", got)
	}
	if must(t, s.stop()); said.Len() > 0 {
		t.Error(said.String())
	}
}

func TestDrainWaitsForTunnelsButNotForEver(t *testing.T) {
	var said strings.Builder
	s := start(t, Options{Drain: time.Second, Diagnostics: &said}, http.HandlerFunc(tunnel))
	c := s.dial().send("GET /")
	c.reply()
	s.begin()
	eventually(t, "it drains", s.draining.Load)
	fmt.Fprint(c, "last words")
	if rest, err := io.ReadAll(c.in); err != nil || string(rest) != "last words" {
		t.Errorf("the tunnel gave %q, %v", rest, err)
	}
	if must(t, s.stop()); !strings.Contains(said.String(), "still busy after 1s") {
		t.Errorf("said %q", &said)
	}
}

func TestMetrics(t *testing.T) {
	m := new(Metrics)
	m.Decided("http_request", "allow", time.Millisecond)
	m.Decided("http_request", "allow", 2*time.Millisecond)
	m.Decided("tool_call", "deny", time.Minute)
	m.Reloaded(errors.New("bad"))
	got := start(t, Options{Metrics: m}, echo).ask("GET /metrics").body
	for _, want := range []string{
		`stockade_decisions_total{kind="http_request",verdict="allow"} 2`,
		`stockade_decisions_total{kind="tool_call",verdict="deny"} 1`,
		`# TYPE stockade_decision_seconds histogram`,
		`stockade_decision_seconds_bucket{le="0.0005"} 0`,
		`stockade_decision_seconds_bucket{le="0.001"} 1`,
		`stockade_decision_seconds_bucket{le="5"} 2`,
		`stockade_decision_seconds_bucket{le="+Inf"} 3`,
		`stockade_decision_seconds_sum 60.003`,
		`stockade_decision_seconds_count 3`,
		`stockade_open_connections 1`,
		`stockade_policy_reloads_total{result="failed"} 1`,
	} {
		if !strings.Contains(got, "\n"+want+"\n") {
			t.Errorf("no %s in:\n%s", want, got)
		}
	}
}

func TestWatcher(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy")
	synctest.Test(t, func(t *testing.T) {
		write := func(text string) func() {
			return func() { must(t, os.WriteFile(path, []byte(text), 0o600)) }
		}
		write("first")()
		asked, reloads := make(chan os.Signal), make(chan struct{}, 10)
		Watcher{Files: func() []string { return []string{path} }, Reload: func() { reloads <- struct{}{} }, Asked: asked, Every: time.Second}.Start(t.Context())
		time.Sleep(time.Second / 2)
		for i, step := range []struct {
			do            func()
			seconds, want int
		}{
			{func() {}, 5, 0},
			{write("half"), 1, 0},
			{write("half and the rest"), 5, 1},
			{func() { must(t, os.Remove(path)) }, 5, 2},
			{write("back"), 5, 3},
			{func() { asked <- os.Interrupt }, 5, 4},
		} {
			step.do()
			if time.Sleep(time.Duration(step.seconds) * time.Second); len(reloads) != step.want {
				t.Fatalf("step %d: %d reloads, want %d", i, len(reloads), step.want)
			}
		}
	})
}
