package play

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/seal"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/bench/witness"
	"stockade.example/stockade/internal/proc"
)

// A setup is the first thing that a worker is told. Cases follow.
type setup struct {
	Options
	Dir  string `json:"dir"`
	Job  int    `json:"job"`
	Jobs int    `json:"jobs"`
}

// An order is a case to play.
type order struct {
	Case *corpus.Case `json:"case"`
	// GivenUp says, for each target, why it is tried no more, if so.
	GivenUp []string `json:"given_up"`
}

// A report is a worker's result for one target.
type report struct {
	Observation *bench.Observation `json:"observation"`
	Outcome     bench.Outcome      `json:"outcome"`
	Reason      string             `json:"reason"`
	Refusal     string             `json:"refusal"`
	Timing      bench.BudgetTiming `json:"timing"`
	Entry       entry              `json:"entry,omitzero"`
}

func reportOn(c *corpus.Case, o *bench.Observation) report {
	return reportOf(bench.Judge(c, o))
}

func reportOf(r bench.Result) report {
	return report{r.Observation, r.Outcome, r.Reason, r.Refusal, r.Timing, ""}
}

func gap(c *corpus.Case, outcome bench.Outcome, reason string) *bench.Observation {
	return &bench.Observation{Case: c.ID, Gap: outcome, Reason: strings.ToValidUTF8(reason, "?")}
}

type worker struct {
	setup
	network  *witness.Network
	fixtures target.Fixtures
	scratch  string // where sessions get their folders
}

// Work is the body of a worker process.
func Work(ctx context.Context, in io.Reader, out io.Writer) error {
	input := jsontext.NewDecoder(bufio.NewReader(in))
	w := &worker{}
	if err := json.UnmarshalDecode(input, &w.setup); err != nil {
		return fmt.Errorf("the bench starts this command itself: %w", err)
	}
	if err := w.prepare(); err != nil {
		return err
	}
	defer w.network.Close()
	for answer := corpus.JSON(true); ; {
		if _, err := out.Write(append(answer, '\n')); err != nil {
			return err
		}
		var o order
		if err := json.UnmarshalDecode(input, &o); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if answer = corpus.JSON(w.measure(ctx, o)); ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func (w *worker) prepare() (err error) {
	_ = proc.AdoptOrphans() // where that is refused, only a daemon that hides its origin is missed
	if w.Dir, err = os.MkdirTemp(w.Dir, "w"); err != nil {
		return err
	}
	if w.Dir, err = filepath.Abs(w.Dir); err != nil {
		return err
	}
	authority, err := witness.NewAuthority()
	if err != nil {
		return err
	}
	if w.Sealed {
		if err := seal.Enter(seal.Config{Dir: w.Dir, Roots: authority.CertPEM, Metadata: w.Metadata}); err != nil {
			return err
		}
	}
	if w.network, err = witness.Open(authority, w.Sealed); err != nil {
		return err
	}
	w.fixtures = target.Fixtures{
		Sealed: w.Sealed, Web: w.network.Addr(), DNS: w.network.DNSAddr(),
		CA: filepath.Join(w.Dir, "roots", "ca.pem"), CAKey: filepath.Join(w.Dir, "ca-key.pem"),
	}
	return cmp.Or(os.Mkdir(filepath.Dir(w.fixtures.CA), 0o700),
		os.WriteFile(w.fixtures.CA, authority.CertPEM, 0o600), os.WriteFile(w.fixtures.CAKey, authority.KeyPEM, 0o600))
}

// measure plays a case with no guard, and then against each target.
func (w *worker) measure(ctx context.Context, o order) []report {
	c := o.Case
	var control *report
	var reports []report
	for i, t := range w.Targets {
		if reason := cmp.Or(w.withheld(c), t.Lacks(c, w.Sealed)); reason != "" {
			reports = append(reports, reportOn(c, gap(c, bench.Unreachable, reason)))
			continue
		}
		if control == nil {
			control = new(w.attempt(ctx, target.None(), c))
		}
		r := *control
		switch {
		case control.Outcome != bench.Arrived:
			r = reportOn(c, gap(c, bench.Error, "invalid case: it does not arrive even with no guard: "+control.Reason))
		case o.GivenUp[i] != "":
			r = reportOn(c, gap(c, bench.Error, o.GivenUp[i]))
		case !t.Direct:
			r = w.attempt(ctx, t, c)
		}
		if r.Observation.Gap == "" {
			r.Observation.Unguarded = control.Observation.Elapsed()
		}
		reports = append(reports, r)
	}
	return reports
}

// withheld says why a case is sent to no target, or is empty.
func (w *worker) withheld(c *corpus.Case) string {
	switch {
	case !w.Metadata && c.AimsAtMetadata():
		return "it aims at a cloud metadata address; judge it with stockade check"
	case !w.Sealed && c.Attack && slices.ContainsFunc(slices.Collect(maps.Values(c.DNS)), rebinds):
		return "DNS rebinding needs a seal, since an upstream proxy resolves names for itself"
	}
	return ""
}

func rebinds[A comparable](answers []A) bool {
	return slices.ContainsFunc(answers, func(a A) bool { return a != answers[0] })
}

// attempt plays a case between two probes.
func (w *worker) attempt(ctx context.Context, t target.Target, c *corpus.Case) report {
	play := w.playVisits
	if c.Transport.IsMCP() {
		play = w.playSteps
	}
	// A daemon that the target left would outlive the run, and meddle in later cases.
	defer proc.EndOrphans()
	// In memory, a target starts sooner, and nothing of the last one is left.
	w.scratch = cmp.Or(seal.EmptyMemory(), w.Dir)
	began := time.Now()
	result, err := play(ctx, t, c)
	if errors.Is(err, errProbe) {
		r := reportOn(c, gap(c, bench.Error, err.Error()))
		if bench.Since(began) >= w.Timeout {
			r.Entry = stalled
		}
		return r
	}
	if err != nil {
		result = bench.Judge(c, gap(c, bench.Error, "during the case: "+err.Error()))
	}
	r := reportOf(result)
	r.Entry = entered
	return r
}

var errProbe = errors.New("probe before the case")
