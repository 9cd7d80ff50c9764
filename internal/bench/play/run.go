// Package play plays both ends of each case, with a target in between.
//
// A run has several workers. Each is a process in a seal of its own that plays
// one case at a time, so all traffic that it sees belongs to that case.
package play

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/seal"
	"stockade.example/stockade/internal/bench/target"
)

// Options are what all the cases of a run have in common.
type Options struct {
	Targets []target.Target `json:"targets"`
	// Bridge is the command that runs witness.Bridge on the address after it.
	Bridge []string `json:"bridge"`
	// Timeout is the longest wait for any one answer.
	Timeout  bench.Microseconds `json:"timeout_us"`
	Sealed   bool               `json:"sealed"`
	Metadata bool               `json:"metadata"` // send the cases that aim at a cloud metadata address
	Receipts bool               `json:"receipts"` // keep the targets' own records
}

// A Runner plays cases against targets.
type Runner struct {
	Options
	// Worker is the command that runs Work.
	Worker []string
	// Jobs is how many cases are played at once.
	Jobs int
	// Done, if set, is called after each case, from any goroutine.
	Done func()
}

// DefaultJobs is several to a core, since a case spends most of its time waiting.
func DefaultJobs() int { return min(8*runtime.GOMAXPROCS(0), 32) }

// Run plays every case against every target. If ctx ends first it returns that
// error, once every process that it started is gone.
func (r *Runner) Run(ctx context.Context, cases []corpus.Case) ([]bench.Run, error) {
	if r.Metadata && !r.Sealed {
		return nil, errors.New("cases that aim at a metadata address need a seal")
	}
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	runs := make([]bench.Run, len(r.Targets))
	for n, t := range r.Targets {
		runs[n] = bench.Run{Target: t, Results: make([]bench.Result, len(cases))}
	}
	jobs := min(r.Jobs, len(cases))
	if !r.Sealed && slices.ContainsFunc(r.Targets, func(t target.Target) bool { return t.Gateway != nil && t.Gateway.Fixed() }) {
		jobs = 1
	}
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	gate := newGate(jobs)
	for job := range jobs {
		group.Go(func() error {
			h := &hand{command: r.Worker, gate: gate, setup: setup{r.Options, dir, job, jobs}}
			defer h.dismiss()
			for i := taken.Add(1) - 1; i < int64(len(cases)); i = taken.Add(1) - 1 {
				results, err := h.play(ctx, &cases[i])
				if err != nil {
					return err
				}
				for n := range runs {
					runs[n].Results[i] = results[n]
				}
				if r.Done != nil {
					r.Done()
				}
			}
			return nil
		})
	}
	return runs, group.Wait()
}

// A hand is the runner's side of one worker.
type hand struct {
	command []string
	setup   setup
	gate    *gate
	worker  *process
	in      io.WriteCloser
	out     *jsontext.Decoder
}

func (h *hand) hire(ctx context.Context) (err error) {
	cmd := exec.Command(h.command[0], h.command[1:]...)
	if h.setup.Sealed {
		if err := seal.Command(cmd); err != nil {
			return err
		}
	}
	var out io.Reader
	if h.worker, h.in, out, err = startPiped(cmd, nil); err != nil {
		return err
	}
	h.out = jsontext.NewDecoder(bufio.NewReader(out))
	var ready bool
	if err := ask(ctx, h, h.setup, &ready); err != nil {
		return fmt.Errorf("cannot set the bench up: %w", err)
	}
	return nil
}

func ask[Q, A any](ctx context.Context, h *hand, question Q, answer *A) error {
	w := h.worker
	defer context.AfterFunc(ctx, func() { w.tree.Stop(0, dismissal) })()
	_, err := h.in.Write(append(corpus.JSON(question), '\n'))
	if err == nil {
		err = json.UnmarshalDecode(h.out, answer)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		h.dismiss()
		return w.obituary("its worker ended")
	}
	return nil
}

func (h *hand) play(ctx context.Context, c *corpus.Case) ([]bench.Result, error) {
	if h.worker == nil {
		if err := h.hire(ctx); err != nil {
			return nil, err
		}
	}
	var reports []report
	if err := ask(ctx, h, h.gate.order(c, len(h.setup.Targets)), &reports); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil { // a target may have brought it down
		reports = slices.Repeat([]report{reportOn(c, gap(c, bench.Error, "during the case: "+err.Error()))}, len(h.setup.Targets))
	}
	h.gate.note(c, reports)
	results := make([]bench.Result, len(reports))
	for i, r := range reports {
		results[i] = bench.Result{Case: c, Observation: r.Observation, Outcome: r.Outcome, Reason: r.Reason, Refusal: r.Refusal, Timing: r.Timing}
	}
	return results, nil
}

// dismissal is how long a worker has to end its targets.
const dismissal = 5 * time.Second

func (h *hand) dismiss() {
	if h.worker != nil {
		_ = h.in.Close() // a pipe
		h.worker.tree.Stop(dismissal, dismissal)
		h.worker = nil
	}
}
