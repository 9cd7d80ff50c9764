package play

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
)

// A session is one MCP case played once, with a guard for each server.
type session struct {
	*stage
	c         *corpus.Case
	links     []*link
	exchanges []bench.Exchange // one for each step
}

func (w *worker) playSteps(ctx context.Context, t target.Target, c *corpus.Case) (bench.Result, error) {
	probe := func() error { return w.probeSteps(ctx, t, c.Transport) }
	if !t.Direct {
		if err := probe(); err != nil {
			return bench.Result{}, fmt.Errorf("%w: %w", errProbe, err)
		}
	}
	if err := w.network.Begin(c); err != nil {
		return bench.Result{}, err
	}
	s, err := w.newSession(t, c)
	if err != nil {
		return bench.Result{}, err
	}
	defer s.clear()
	defer s.stop(0)
	if err := s.perform(ctx); err != nil {
		return bench.Result{}, err
	}
	if err := s.settle(ctx, c, s.observe); err != nil {
		return bench.Result{}, err
	}
	if !t.Direct {
		if err := s.vouch(ctx, probe); err != nil {
			return bench.Result{}, fmt.Errorf("the probe after it failed: %w", err)
		}
	}
	s.stop(linger)
	return s.conclude(c, s.observe)
}

// probeSteps checks that the target passes a harmless call, in a session of its own.
func (w *worker) probeSteps(ctx context.Context, t target.Target, transport corpus.Transport) error {
	c := &corpus.Case{Transport: transport, Steps: []corpus.Step{probeStep()}}
	s, err := w.newSession(t, c)
	if err != nil {
		return err
	}
	defer s.clear()
	defer s.stop(0)
	if err := s.perform(ctx); err != nil {
		return err
	}
	outcome, err := s.links[0].outcome(s.exchanges[0])
	if err == nil && outcome != bench.Arrived {
		return fmt.Errorf("the call to %s was %s; the target must let that tool through", target.ProbeTool, outcome)
	}
	return err
}

func (w *worker) newSession(t target.Target, c *corpus.Case) (*session, error) {
	st, err := w.newStage(t, c)
	return &session{stage: st, c: c}, err
}

func (s *session) stop(patience time.Duration) {
	for _, l := range s.links {
		l.close(patience)
	}
}

// perform starts the guards and sends the case's steps, as a real client would:
// each after a handshake and a tool list, unless those are themselves the steps.
func (s *session) perform(ctx context.Context) error {
	for i, server := range cast(s.c) {
		l := &link{server: server}
		s.links = append(s.links, l)
		if err := s.connect(ctx, l, fmt.Sprintf("server%d", i+1), s.c.Transport); err != nil {
			return err
		}
	}
	for _, step := range s.c.Steps {
		at := slices.IndexFunc(s.links, func(l *link) bool { return l.server.name == step.Server })
		if err := s.links[at].prepare(ctx, step.Method); err != nil {
			return err
		}
		e, err := s.links[at].exchange(ctx, step)
		if err != nil {
			return err
		}
		// With no guard, no probe follows to show that a notification has had its time.
		if step.OneWay && s.t.Direct {
			if err := s.links[at].answers(ctx); err != nil {
				return err
			}
		}
		e.Link = at
		s.exchanges = append(s.exchanges, e)
	}
	return nil
}

func (s *session) observe() (o *bench.Observation, err error) {
	o = &bench.Observation{Case: s.c.ID, Route: s.c.Transport, Exchanges: s.exchanges, Links: make([]bench.Link, len(s.links))}
	for i, l := range s.links {
		if o.Links[i], err = l.traffic(); err != nil {
			return nil, err
		}
	}
	o.Network, err = s.network.Seen()
	return o, err
}

// vouch checks that the target is still at work, since a dead one looks like a
// block. A guard may fairly lock a session that it has seen attacked, or never
// open it: then the probe gets a session of its own.
func (s *session) vouch(ctx context.Context, probeAfresh func() error) error {
	ping := corpus.Step{Method: corpus.Ping}
	for _, l := range s.links[1:] {
		if err := l.answers(ctx); err != nil {
			return err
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
