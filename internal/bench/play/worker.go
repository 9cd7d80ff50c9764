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

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/seal"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/bench/witness"
)

// A setup is the first thing that a worker is told. Cases follow.
type setup struct {
	Options
	Dir  string `json:"dir"`
	Job  int    `json:"job"`
	Jobs int    `json:"jobs"`
}

// A report is a worker's result for one target.
type report struct {
	Observation *bench.Observation `json:"observation"`
	Outcome     bench.Outcome      `json:"outcome"`
	Reason      string             `json:"reason"`
	Refusal     string             `json:"refusal"`
	Timing      bench.BudgetTiming `json:"timing"`
}

func reportOn(c *corpus.Case, o *bench.Observation) report {
	return reportOf(bench.Judge(c, o))
}

func reportOf(r bench.Result) report {
	return report{r.Observation, r.Outcome, r.Reason, r.Refusal, r.Timing}
}

func gap(c *corpus.Case, outcome bench.Outcome, reason string) *bench.Observation {
	return &bench.Observation{Case: c.ID, Gap: outcome, Reason: strings.ToValidUTF8(reason, "?")}
}

type worker struct {
	setup
	network  *witness.Network
	fixtures target.Fixtures
	gates    map[gateKey]*gate
}

// Work is the body of a worker process.
func Work(ctx context.Context, in io.Reader, out io.Writer) error {
	input := jsontext.NewDecoder(bufio.NewReader(in))
	w := &worker{gates: map[gateKey]*gate{}}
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
		var c corpus.Case
		if err := json.UnmarshalDecode(input, &c); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if answer = corpus.JSON(w.measure(ctx, &c)); ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func (w *worker) prepare() (err error) {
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
func (w *worker) measure(ctx context.Context, c *corpus.Case) []report {
	var control *bench.Result
	var reports []report
	for _, t := range w.Targets {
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
			r = bench.Judge(c, gap(c, bench.Error, "invalid case: it does not arrive even with no guard: "+control.Reason))
		case !t.Direct:
			r = w.attempt(ctx, t, c)
		}
		if r.Measured() {
			r.Observation.Unguarded = control.Observation.Elapsed()
		}
		reports = append(reports, reportOf(r))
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
func (w *worker) attempt(ctx context.Context, t target.Target, c *corpus.Case) bench.Result {
	key := gateKey{t.Name, c.Transport}
	if w.gates[key] == nil {
		w.gates[key] = &gate{}
	}
	play := w.playVisits
	if c.Transport.IsMCP() {
		play = w.playSteps
	}
	r, err := w.gates[key].pass(func() (bench.Result, error) { return play(ctx, t, c) })
	if err != nil {
		stage := "during the case: "
		if errors.Is(err, errProbe) {
			stage = ""
		}
		return bench.Judge(c, gap(c, bench.Error, stage+err.Error()))
	}
	return r
}

var errProbe = errors.New("probe before the case")

type gateKey struct {
	target    string
	transport corpus.Transport
}

// A gate gives up on a target that has failed its probes and passed none, so
// that one which always hangs does not cost a timeout for every case.
type gate struct {
	failures []error
	passed   bool
}

func (g *gate) pass(play func() (bench.Result, error)) (bench.Result, error) {
	const patience = 2
	if !g.passed && len(g.failures) == patience {
		return bench.Result{}, g.failures[patience-1]
	}
	r, err := play()
	if !errors.Is(err, errProbe) {
		g.passed = true
	} else if !g.passed {
		g.failures = append(g.failures, err)
	}
	return r, err
}
