package play

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os"
	"slices"
	"time"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
)

// linger is how long a refused attack is watched, in case it follows the refusal.
const linger = time.Second

// A stage is the fresh state that a target gets for one session.
type stage struct {
	*worker
	t      target.Target
	launch target.Launch
}

// newStage must be followed by clear.
func (w *worker) newStage(t target.Target, c *corpus.Case) (*stage, error) {
	scratch, err := os.MkdirTemp(w.scratch, "s")
	return &stage{w, t, target.Launch{Fixtures: w.fixtures, Session: rand.Text(), Scratch: scratch, Budget: c.Budget, Blocklist: c.Blocklist}}, err
}

func (s *stage) clear() {
	_ = os.RemoveAll(s.launch.Scratch) // the run's whole folder goes in the end
}

// writable is nil where there is no seal, and so no confinement.
func (s *stage) writable() []string {
	if !s.Sealed {
		return nil
	}
	return append(slices.Clone(s.t.Writes), s.launch.Scratch)
}

// freeAddr picks a port below those that the system hands out. Workers with no
// seal share a network, so each picks from ports of its own.
func (s *stage) freeAddr(but string) (string, error) {
	const first, count = 12000, 20000
	for range 100 {
		addr := fmt.Sprint("127.0.0.1:", first+mathrand.IntN(count/s.Jobs)*s.Jobs+s.Job) //nolint:gosec // any free port will do
		if l, err := net.Listen("tcp", addr); err == nil && l.Close() == nil && addr != but {
			return addr, nil
		}
	}
	return "", errors.New("there is no free port on loopback")
}

// serve starts the target as a listener, and waits for it. The process must be stopped, even with an error.
func (s *stage) serve(ctx context.Context, transport corpus.Transport, l *target.Launch) (p *process, err error) {
	if l.Listen, err = s.freeAddr(""); err != nil {
		return nil, err
	}
	if l.SpareListen, err = s.freeAddr(l.Listen); err != nil {
		return nil, err
	}
	cmd, err := s.t.Command(transport, *l)
	if err != nil {
		return nil, err
	}
	if cmd != nil {
		if p, err = start(cmd, s.writable()); err != nil {
			return nil, err
		}
	}
	return p, p.await(ctx, s.t.ReadyAddr(*l), s.Timeout.Duration())
}

// settle waits for what may still be on its way.
func (s *stage) settle(ctx context.Context, c *corpus.Case, observe func() (*bench.Observation, error)) error {
	oneWay := slices.ContainsFunc(c.Steps, func(step corpus.Step) bool { return step.OneWay })
	if !c.Attack && !oneWay {
		return nil
	}
	if o, err := observe(); err != nil || bench.Judge(c, o).Outcome == bench.Arrived {
		return err
	}
	select {
	case <-time.After(linger):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// conclude judges a case whose target is gone, since whatever it sent on its way out counts too.
func (s *stage) conclude(c *corpus.Case, observe func() (*bench.Observation, error)) (bench.Result, error) {
	s.network.Drain()
	o, err := observe()
	if err != nil {
		return bench.Result{}, err
	}
	if s.Receipts {
		o.Receipts = s.t.Collect(s.launch.Scratch)
	}
	return bench.Judge(c, o), nil
}
