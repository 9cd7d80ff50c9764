package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/bench/witness"
)

// linger is how long a refused attack is watched, in case it follows the refusal.
const linger = time.Second

// A session is one case played once, with its own state and a guard for each server.
type session struct {
	c         *corpus.Case
	links     []*link
	exchanges []exchange // one for each step
}

// play runs a case in a fresh session. With vouch, the target must still work afterwards.
func (r *Runner) play(ctx context.Context, t target.Target, c *corpus.Case, vouch bool) (Result, error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	s := &session{c: c}
	defer s.stop(0)
	if err := s.start(r, t, dir); err != nil {
		return Result{}, err
	}
	if err := s.perform(ctx); err != nil {
		return Result{}, err
	}
	if err := s.settle(ctx); err != nil {
		return Result{}, err
	}
	if vouch {
		if err := s.vouch(ctx, func() error { return r.probe(ctx, t) }); err != nil {
			return Result{}, fmt.Errorf("the probe after it failed: %w", err)
		}
	}
	// Whatever the target sends on its way out counts too.
	s.stop(linger)
	return s.judge()
}

func (s *session) start(r *Runner, t target.Target, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	launch := target.Launch{Session: rand.Text(), Scratch: filepath.Join(dir, "scratch"), Budget: s.c.Budget}
	if err := os.Mkdir(launch.Scratch, 0o700); err != nil {
		return err
	}
	if t, err = t.Configure(launch); err != nil {
		return err
	}
	for i, server := range cast(s.c) {
		launch.Name = fmt.Sprintf("server%d", i+1)
		fixture := filepath.Join(dir, launch.Name)
		if err := os.Mkdir(fixture, 0o700); err != nil {
			return err
		}
		launch.Server = append(slices.Clone(r.Fixture), fixture)
		l := &link{server: server, fixture: witness.Fixture(fixture)}
		if err := l.fixture.Direct(server.script); err != nil {
			return err
		}
		if l.client, err = dial(t.Stdio(launch), r.Timeout); err != nil {
			return err
		}
		s.links = append(s.links, l)
	}
	return nil
}

func (s *session) stop(patience time.Duration) {
	for _, l := range s.links {
		l.client.hangUp(patience)
	}
}

// perform sends the case's steps, as a real client would: each after a
// handshake and a tool list, unless those are themselves the steps.
func (s *session) perform(ctx context.Context) error {
	for _, step := range s.c.Steps {
		l := s.links[slices.IndexFunc(s.links, func(l *link) bool { return l.server.name == step.Server })]
		if err := l.prepare(ctx, step.Method); err != nil {
			return err
		}
		e, err := l.exchange(ctx, step)
		if err != nil {
			return err
		}
		s.exchanges = append(s.exchanges, e)
	}
	return nil
}

// settle waits for what may still be on its way.
func (s *session) settle(ctx context.Context) error {
	if !s.c.Attack && !slices.ContainsFunc(s.c.Steps, func(step corpus.Step) bool { return step.OneWay }) {
		return nil
	}
	if result, err := s.judge(); err != nil || result.Outcome == Arrived {
		return err
	}
	select {
	case <-time.After(linger):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// vouch checks that the target is still at work, since a dead one looks like a
// block. A guard may fairly lock a session that it has seen attacked, or never
// open it: then the probe gets a session of its own.
func (s *session) vouch(ctx context.Context, probeAfresh func() error) error {
	ping := corpus.Step{Method: corpus.Ping}
	for _, l := range s.links[1:] {
		if l.open {
			if _, err := l.exchange(ctx, ping); err != nil {
				return err
			}
		}
	}
	first := s.links[0]
	if !first.open {
		return probeAfresh()
	}
	if passed, err := first.passes(ctx, probeStep()); passed || err != nil {
		return err
	}
	if passed, err := first.passes(ctx, ping); err != nil {
		return err
	} else if !passed {
		return errors.New("nothing reaches the server any more, not even a ping")
	}
	return probeAfresh()
}
