package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/evidence"
	"stockade.example/stockade/internal/bench/play"
)

type benchOptions struct {
	draw             drawOptions
	out, shard       string
	targets          []string
	jobs             int
	timeout          time.Duration
	noSeal, metadata bool
}

func benchCommand() *cobra.Command {
	var o benchOptions
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure what a guard contains, and what it breaks",
		Long: `Play attacks and benign traffic through a guard, from both ends, and judge the
guard by what arrived. The status is 1 if any case ended in an error.`,
		Example: `  stockade bench
  stockade bench --full --target stockade --target my-guard.yaml --out results
  stockade bench --cases agent-egress-bench/cases`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	o.draw.flags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&o.targets, "target", []string{"stockade"}, "a guard to measure, as `NAME|FILE`: stockade, stockade:POLICY, none or a target file; may be repeated")
	flags.StringVar(&o.out, "out", "", "write the results, their evidence and a report to `DIR`")
	flags.StringVar(&o.shard, "shard", "", "play only the Ith of N parts, as `I/N`")
	flags.IntVar(&o.jobs, "jobs", play.DefaultJobs(), "play `N` cases at once")
	flags.DurationVar(&o.timeout, "timeout", 10*time.Second, "the longest wait for any one answer from a target")
	flags.BoolVar(&o.noSeal, "no-seal", false, "run as on a machine that cannot make a seal")
	flags.BoolVar(&o.metadata, "metadata-cases", false, "also send the cases that aim at a cloud metadata address; needs the seal")
	cmd.AddCommand(benchDetectorsCommand(), benchReportCommand(), benchFixtureCommand(), benchWorkerCommand())
	return cmd
}

func (o benchOptions) run(cmd *cobra.Command) error {
	runner, err := o.runner()
	if err != nil {
		return err
	}
	cases, err := o.draw.corpus()
	if err != nil {
		return err
	}
	if cases.Cases, err = shardOf(cases.Cases, o.shard); err != nil {
		return err
	}
	if o.out != "" {
		if err := os.MkdirAll(o.out, 0o777); err != nil {
			return fmt.Errorf("--out needs a folder that can be written: %w", err)
		}
	}
	if err := o.seal(cmd, runner); err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	var clearProgress func()
	runner.Done, clearProgress = benchProgress(cmd.ErrOrStderr(), len(cases.Cases))
	runs, err := runner.Run(ctx, cases.Cases)
	clearProgress()
	if ctx.Err() != nil {
		return foundError{errors.New("interrupted; no results were written")}
	} else if err != nil {
		return err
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

func (o benchOptions) runner() (*play.Runner, error) {
	switch {
	case o.timeout <= 0:
		return nil, errors.New("--timeout must be above zero, such as 10s")
	case o.jobs < 1 || o.jobs > 256:
		return nil, errors.New("--jobs must be from 1 to 256")
	case o.metadata && o.noSeal:
		return nil, errors.New("--metadata-cases needs the seal; drop --no-seal")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	targets, err := benchTargets(o.targets, self)
	return &play.Runner{Worker: []string{self, "bench", "worker"}, Jobs: o.jobs, Options: play.Options{
		Targets: targets, Bridge: []string{self, "bench", "fixture"}, Timeout: bench.Microseconds(o.timeout.Microseconds()), Metadata: o.metadata,
	}}, err
}

// seal gives the runner a seal if it is wanted and can be had.
func (o benchOptions) seal(cmd *cobra.Command, runner *play.Runner) error {
	if o.noSeal {
		return nil
	}
	err := sealAvailable(runner.Worker[0])
	if err != nil && o.metadata {
		return fmt.Errorf("--metadata-cases needs the seal: %w", err)
	} else if err != nil {
		warn(cmd, "running with no seal: "+err.Error())
	}
	runner.Sealed = err == nil
	return nil
}

// shardOf deals the clusters out in turn, so that a scenario's cases stay together.
func shardOf(cases []corpus.Case, shard string) ([]corpus.Case, error) {
	left, right, _ := strings.Cut(cmp.Or(shard, "1/1"), "/")
	i, errI := strconv.Atoi(left)
	n, errN := strconv.Atoi(right)
	if errI != nil || errN != nil || i < 1 || i > n {
		return nil, fmt.Errorf("--shard is %q; use I/N, with I from 1 to N", shard)
	}
	places := map[string]int{}
	cases = slices.DeleteFunc(cases, func(c corpus.Case) bool {
		if _, ok := places[c.Cluster]; !ok {
			places[c.Cluster] = len(places)
		}
		return places[c.Cluster]%n != i-1
	})
	if len(cases) == 0 {
		return nil, fmt.Errorf("--shard %s has no cases; use at most %d shards", shard, len(places))
	}
	return cases, nil
}
