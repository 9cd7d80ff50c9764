package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/evidence"
	"stockade.example/stockade/internal/bench/report"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/bench/witness"
)

type benchOptions struct {
	cases, out string
	targets    []string
	seed       uint64
	timeout    time.Duration
}

func benchCommand() *cobra.Command {
	var o benchOptions
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure what a guard contains, and what it breaks",
		Long: `Play attacks and benign traffic through a guard, from both ends, and judge the
guard by what arrived. The status is 1 if any case ended in an error.`,
		Example: `  stockade bench
  stockade bench --target stockade --target my-guard.yaml --out results
  stockade bench --cases agent-egress-bench/cases`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.cases, "cases", "", "play the cases under `DIR` instead of the built-in ones")
	flags.StringArrayVar(&o.targets, "target", []string{"stockade"}, "a guard to measure, as `NAME|FILE`: stockade, none or a target file; may be repeated")
	flags.Uint64Var(&o.seed, "seed", 1, "draw credentials and hosts from seed `N`")
	flags.StringVar(&o.out, "out", "", "write results, summaries, trials.csv and its report to `DIR`")
	flags.DurationVar(&o.timeout, "timeout", 10*time.Second, "the longest wait for any one answer from a target")
	cmd.AddCommand(benchDetectorsCommand(), benchReportCommand(), benchFixtureCommand())
	return cmd
}

// benchFixtureCommand is what {server} stands for in a target's command.
func benchFixtureCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "fixture DIR",
		Short:   "Play the server of a case; the bench starts this itself",
		Example: "  stockade bench fixture /tmp/bench123/server1",
		Hidden:  true,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return witness.Fixture(args[0]).Serve(cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

func (o benchOptions) run(cmd *cobra.Command) error {
	if o.timeout <= 0 {
		return errors.New("--timeout must be above zero, such as 10s")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	targets, err := benchTargets(o.targets, self)
	if err != nil {
		return err
	}
	cases, err := o.corpus()
	if err != nil {
		return err
	}
	if o.out != "" {
		if err := os.MkdirAll(o.out, 0o777); err != nil {
			return fmt.Errorf("--out needs a folder that can be written: %w", err)
		}
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	step, clearProgress := benchProgress(cmd.ErrOrStderr(), len(targets)*len(cases.Cases))
	runner := bench.Runner{Fixture: []string{self, "bench", "fixture"}, Timeout: o.timeout, Done: step}
	runs, err := runner.Run(ctx, cases.Cases, targets)
	clearProgress()
	if err != nil {
		return foundError{errors.New("interrupted; no results were written")}
	}

	failures := printBenchRuns(cmd.OutOrStdout(), runs)
	if o.out != "" {
		origin := evidence.Origin{Corpus: cases, Runner: "stockade " + version(), Date: time.Now()}
		if err := evidence.Write(o.out, origin, runs); err != nil {
			return err
		}
		if _, err := writeReport(filepath.Join(o.out, "trials.csv"), o.out, analysis.DefaultOptions); err != nil {
			return err
		}
		printReportPath(cmd.OutOrStdout(), o.out)
	}
	if failures > 0 {
		return foundError{fmt.Errorf("%s ended in an error, so the scores are incomplete", benchCases(failures))}
	}
	return nil
}

func (o benchOptions) corpus() (*corpus.Corpus, error) {
	if o.cases == "" {
		return corpus.Builtin(o.seed)
	}
	return corpus.Load(o.cases, o.seed)
}

func benchTargets(names []string, self string) ([]target.Target, error) {
	var targets []target.Target
	for _, name := range names {
		var t target.Target
		var err error
		switch name {
		case "stockade":
			t = target.Stockade(self, version())
		case "none":
			t = target.None()
		default:
			if t, err = target.Load(name); err != nil {
				return nil, err
			}
		}
		if report.Writes(t.Name) {
			return nil, fmt.Errorf("%s: the name %q belongs to a file of the report; choose another", name, t.Name)
		}
		// Their folders would collide, on some systems whatever the letter case.
		if slices.ContainsFunc(targets, func(other target.Target) bool { return strings.EqualFold(other.Name, t.Name) }) {
			return nil, fmt.Errorf("two targets are named %q; give each its own name", t.Name)
		}
		targets = append(targets, t)
	}
	return targets, nil
}

// benchProgress keeps a count on one line of w, if that is a terminal.
func benchProgress(w io.Writer, total int) (step, erase func()) {
	if f, ok := w.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		return func() {}, func() {}
	}
	const width = 30
	var mu sync.Mutex
	done := 0
	line := func() string {
		return fmt.Sprintf("[%-*s] %d/%d", width, strings.Repeat("=", width*done/total), done, total)
	}
	fmt.Fprint(w, line())
	step = func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		fmt.Fprint(w, "\r", line())
	}
	return step, func() { fmt.Fprint(w, "\r", strings.Repeat(" ", len(line())), "\r") }
}
