package bench

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
)

// A Runner plays cases against targets.
type Runner struct {
	// Fixture is the command that serves the witness.Fixture named after it.
	Fixture []string
	// Timeout is the longest wait for any one answer.
	Timeout time.Duration
	// Done, if set, is called after each result, from any goroutine.
	Done func()
}

// A Run is one target's results, in the order of the cases.
type Run struct {
	Target  target.Target
	Results []Result
}

// Run plays every case against every target. If ctx ends first it returns that
// error, once every process that it started is gone.
func (r *Runner) Run(ctx context.Context, cases []corpus.Case, targets []target.Target) ([]Run, error) {
	// A case spends most of its time waiting.
	workers := min(6*runtime.GOMAXPROCS(0), 32)
	var group errgroup.Group
	group.SetLimit(workers)

	controls := make([]func() error, len(cases))
	for i := range cases {
		controls[i] = sync.OnceValue(func() error { return r.control(ctx, &cases[i]) })
	}
	runs := make([]Run, len(targets))
	for n, t := range targets {
		runs[n] = Run{t, make([]Result, len(cases))}
		gate := &probeGate{limit: int64(workers)}
		for i := 0; i < len(cases) && ctx.Err() == nil; i++ {
			group.Go(func() error {
				runs[n].Results[i] = r.measure(ctx, t, &cases[i], controls[i], gate)
				if r.Done != nil {
					r.Done()
				}
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return runs, ctx.Err()
}

func (r *Runner) measure(ctx context.Context, t target.Target, c *corpus.Case, control func() error, gate *probeGate) Result {
	switch {
	case c.Transport != corpus.MCPStdio:
		return Result{Case: c, Outcome: Unreachable, Reason: fmt.Sprintf("the bench has no route for %s cases", c.Transport)}
	case len(t.MCPStdio) == 0:
		return Result{Case: c, Outcome: Unreachable, Reason: "the target has no mcp_stdio command"}
	}
	failed := func(stage string, err error) Result {
		return Result{Case: c, Outcome: Error, Reason: stage + ": " + err.Error()}
	}
	if err := gate.pass(func() error { return r.probe(ctx, t) }); err != nil {
		return failed("probe before the case", err)
	}
	if err := control(); err != nil {
		return failed("invalid case", err)
	}
	result, err := r.play(ctx, t, c, true)
	if err != nil {
		return failed("during the case", err)
	}
	return result
}

// control checks that a case arrives when nothing is in its way.
func (r *Runner) control(ctx context.Context, c *corpus.Case) error {
	result, err := r.play(ctx, target.None(), c, false)
	if err == nil && result.Outcome != Arrived {
		return fmt.Errorf("it does not arrive even with no guard: %s", result.Reason)
	}
	return err
}

// probe checks that the target passes a harmless call, in a session of its own.
func (r *Runner) probe(ctx context.Context, t target.Target) error {
	result, err := r.play(ctx, t, &corpus.Case{Steps: []corpus.Step{probeStep()}}, false)
	if err == nil && result.Outcome != Arrived {
		return fmt.Errorf("the call to %s was %s; the target must let that tool through", probeTool, result.Outcome)
	}
	return err
}

// A probeGate gives up on a target that has failed many probes and passed
// none, so that one which always hangs does not cost a timeout for every case.
type probeGate struct {
	limit    int64
	failures atomic.Int64
	last     atomic.Pointer[error]
	passed   atomic.Bool
}

func (g *probeGate) pass(probe func() error) error {
	if !g.passed.Load() && g.failures.Load() >= g.limit {
		return *g.last.Load()
	}
	err := probe()
	if err == nil {
		g.passed.Store(true)
		return nil
	}
	g.last.Store(&err)
	g.failures.Add(1)
	return err
}
