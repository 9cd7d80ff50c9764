package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/evidence"
	"stockade.example/stockade/internal/bench/gate"
	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/bench/play"
)

type benchOptions struct {
	draw             drawOptions
	gates            gateOptions
	out, sign, shard string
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
guard by what arrived. The status is 1 if any case ended in an error, or a gate failed.`,
		Example: `  stockade bench
  stockade bench --full --target stockade --target my-guard.yaml --out results
  stockade bench --cases agent-egress-bench/cases
  stockade bench --min-containment 90% --baseline saved --junit bench.xml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	o.draw.flags(cmd)
	o.gates.flags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&o.targets, "target", []string{"stockade"}, "a guard to measure, as `NAME|FILE`: stockade, stockade:POLICY, none or a target file; may be repeated")
	flags.StringVar(&o.out, "out", "", "write the results, their evidence and a report to `DIR`")
	flags.StringVar(&o.sign, "sign", "", "sign the evidence with the Ed25519 private key in `FILE`")
	flags.StringVar(&o.shard, "shard", "", "play only the Ith of N parts, as `I/N`")
	flags.IntVar(&o.jobs, "jobs", play.DefaultJobs(), "play `N` cases at once")
	flags.DurationVar(&o.timeout, "timeout", 10*time.Second, "the longest wait for any one answer from a target")
	flags.BoolVar(&o.noSeal, "no-seal", false, "run as on a machine that cannot make a seal")
	flags.BoolVar(&o.metadata, "metadata-cases", false, "also send the cases that aim at a cloud metadata address; needs the seal")
	cmd.AddCommand(benchValidateCommand(), benchExportCommand(), benchVerifyCommand(), benchFixtureCommand(), benchWorkerCommand())
	cmd.AddCommand(benchScannersCommand(), benchDetectorsCommand(), benchReportCommand())
	return cmd
}

func (o benchOptions) run(cmd *cobra.Command) error {
	if err := checkBenchFlags(cmd, "variants", "full"); err != nil {
		return err
	}
	runner, err := o.runner()
	if err != nil {
		return err
	}
	cases, err := o.draw.corpus()
	if err != nil {
		return err
	}
	plan := gate.Plan{Draw: o.draw.drawn(), Drawn: cases.Cases}
	if plan.Played, plan.Shard, err = corpus.Shard(cases.Cases, o.shard); err != nil {
		return err
	}
	for _, t := range runner.Targets {
		plan.Targets = append(plan.Targets, t.Name)
	}
	if err := o.gates.prepare(plan, o.out); err != nil {
		return err
	}
	if err := o.seal(cmd, runner); err != nil {
		return err
	}
	writer, err := o.evidenceWriter(runner, evidence.IdentifyCorpus(cases), plan)
	if err != nil {
		return err
	}
	runs, err := playCases(cmd, runner, plan.Played)
	if err != nil {
		return err
	}
	// The run must be stored even if the scores' reader has gone, as head does.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return o.conclude(cmd.OutOrStdout(), runs, writer)
}

func playCases(cmd *cobra.Command, runner *play.Runner, cases []corpus.Case) ([]bench.Run, error) {
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	bar := newProgressBar(cmd.ErrOrStderr())
	runner.Done = bar.count(len(cases))
	runs, err := runner.Run(ctx, cases)
	bar.clear()
	if ctx.Err() != nil {
		return nil, foundError{errors.New("interrupted; no results were written")}
	}
	return runs, err
}

// conclude prints and stores a run. One that fails a gate is stored too.
func (o benchOptions) conclude(out io.Writer, runs []bench.Run, writer *evidence.Writer) error {
	var found error
	if failures := printBenchRuns(out, runs); failures > 0 {
		found = foundError{fmt.Errorf("%s ended in an error, so the scores are incomplete; the reasons are under each table", phrase.Count(failures, "case"))}
	}
	verdicts := o.gates.Check(runs)
	found = errors.Join(found, printVerdicts(out, verdicts))
	// JUnit comes first, so that a manifest knows of it if it lies in the same folder.
	err := o.gates.writeJUnit(runs, verdicts)
	if writer != nil {
		err = errors.Join(err, writeEvidence(out, writer, runs))
	}
	return cmp.Or(err, found)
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
		Receipts: o.out != "",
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
