package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/detectors"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/safetext"
)

type benchDetectorsOptions struct {
	split, out      string
	data, detectors []string
	seed            uint64
	timeout         time.Duration
	skipFolds       bool
}

func benchDetectorsCommand() *cobra.Command {
	var o benchDetectorsOptions
	cmd := &cobra.Command{
		Use:   "detectors [DATA]...",
		Short: "Measure prompt-injection detectors on labelled text",
		Long: `Train and test detectors on CSV or JSON Lines files, or folders of them, or on a
small built-in set. A detector is a command that answers each {"text", "channel"}
line with a {"score"} line, from 0 to 1. The status is 1 if any detector failed.`,
		Example: `  stockade bench detectors
  stockade bench detectors data --skip-leave-one-out --out detectors
  stockade bench detectors data --split none --detector hybrid --detector mine.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.data = args
			return o.run(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.detectors, "detector", nil, "a detector to measure, as `NAME|FILE`: keyword, word, char, hybrid, a detector file or an executable; may be repeated (default: those four)")
	flags.StringVar(&o.split, "split", "", "choose test rows by `METHOD`: publisher, random (75/25) or none (score all, train nothing) (default: as the files' names suggest)")
	flags.Uint64Var(&o.seed, "seed", 1, "split and train from seed `N`")
	flags.StringVar(&o.out, "out", "", "write the tables, "+detectors.Page+", trials.csv and its report to `DIR`")
	flags.BoolVar(&o.skipFolds, "skip-leave-one-out", false, "skip leave-one-source-out, which retrains each detector once for each source")
	flags.DurationVar(&o.timeout, "timeout", 30*time.Second, "the longest wait for any one score")
	return cmd
}

func (o benchDetectorsOptions) run(cmd *cobra.Command) error {
	if err := checkBenchFlags(cmd); err != nil {
		return err
	}
	experiment, err := o.experiment()
	if err != nil {
		return err
	}
	if err := o.prepareOut(); err != nil {
		return err
	}
	experiment.Progress = func(done, total int, step string) {
		fmt.Fprintf(cmd.ErrOrStderr(), "[%d/%d] %s\n", done, total, safetext.Line(step))
	}
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	results, err := experiment.Run(ctx)
	if ctx.Err() != nil {
		return foundError{errors.New("interrupted; no results were written")}
	} else if err != nil {
		return err
	}
	if len(o.data) == 0 {
		results.Notes = slices.Insert(results.Notes, 0, "The built-in texts are model-labelled, and too few to rank detectors; name a folder of data for that.")
	}

	results.Print(cmd.OutOrStdout())
	for _, problem := range results.Problems {
		fmt.Fprintln(cmd.ErrOrStderr(), safetext.Line(problem))
	}
	if o.out != "" {
		if err := results.Write(o.out); err != nil {
			return err
		}
		if _, err := writeReport(filepath.Join(o.out, trial.File), o.out, analysis.DefaultOptions); err != nil {
			return err
		}
		printReportPath(cmd.OutOrStdout(), o.out)
		fmt.Fprintf(cmd.OutOrStdout(), "tables: %s\n", safetext.Line(filepath.Join(o.out, detectors.Page)))
	}
	if len(results.Problems) > 0 {
		return foundError{errors.New("a detector failed, so the scores are incomplete; try its command on one line of input")}
	}
	return nil
}

func (o benchDetectorsOptions) experiment() (detectors.Experiment, error) {
	e := detectors.Experiment{Seed: o.seed, Timeout: o.timeout, SkipFolds: o.skipFolds}
	if o.timeout <= 0 {
		return e, errors.New("--timeout must be above zero, such as 30s")
	}
	self, err := os.Executable()
	if err != nil {
		return e, err
	}
	if e.Detectors, err = detectors.Find(o.detectors, self); err != nil {
		return e, err
	}
	rows, err := o.rows()
	if err != nil {
		return e, err
	}
	if e.Data, err = detectors.Divide(rows, detectors.Method(o.split), o.seed); err != nil {
		return e, err
	}
	if len(e.Detectors) == 0 {
		e.Detectors = detectors.Builtins(self)
		if e.Data.Method == detectors.None {
			e.Detectors = slices.DeleteFunc(e.Detectors, detectors.Detector.NeedsTraining)
		}
	}
	return e, nil
}

func (o benchDetectorsOptions) rows() ([]dataset.Row, error) {
	if len(o.data) == 0 {
		return detectors.Embedded()
	}
	return dataset.Load(o.data...)
}

// prepareOut finds a bad --out before the work rather than after it.
func (o benchDetectorsOptions) prepareOut() error {
	if o.out == "" {
		return nil
	}
	if out, err := os.Stat(o.out); err == nil && slices.ContainsFunc(o.data, func(path string) bool {
		data, err := os.Stat(path)
		return err == nil && os.SameFile(out, data)
	}) {
		return errors.New("--out is the data's folder, where the tables would be read as data next time; choose another")
	}
	return claimFolder(o.out, detectors.Page)
}
