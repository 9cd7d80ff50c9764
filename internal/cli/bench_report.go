package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/evidence"
	"stockade.example/stockade/internal/bench/report"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/safetext"
)

func benchReportCommand() *cobra.Command {
	var out string
	o := analysis.DefaultOptions
	cmd := &cobra.Command{
		Use:   "report TRIALS.csv --out DIR",
		Short: "Turn a table of trials into a report",
		Long: `Say which tool leads, how sure that is and what slips through, and write
report.html, FINDINGS.md, figures and CSV tables.

The table needs the columns case, truth (attack or benign), tool and outcome
(flagged, passed, error or unsupported).`,
		Example: `  stockade bench report results/trials.csv --out report
  stockade bench report trials.csv --out report --lot-size 50 --accept 2`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) != 1:
				return errors.New("name one table of trials, as in 'stockade bench report trials.csv --out report'")
			case out == "":
				return errors.New("name a folder for the report, as in --out report")
			case evidence.Holds(out):
				return fmt.Errorf("%s holds a run's evidence, which would fail 'bench verify' if its report were replaced; choose another --out", out)
			}
			if err := o.Validate(); err != nil {
				return err
			}
			a, err := writeReport(args[0], out, o)
			if err != nil {
				return err
			}
			for _, note := range a.Table.Notes {
				fmt.Fprintf(cmd.ErrOrStderr(), "note: %s\n", safetext.Line(note))
			}
			report.Summarise(cmd.OutOrStdout(), a)
			printReportPath(cmd.OutOrStdout(), out)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&out, "out", "", "write the report to `DIR` (required)")
	flags.IntVar(&o.LotSize, "lot-size", o.LotSize, "draw OC curves for lots of `N` items")
	flags.IntVar(&o.Accept, "accept", o.Accept, "accept a lot when at most `C` of its items are flagged")
	flags.Float64Var(&o.Difference, "difference", o.Difference, "say how many attacks it takes to detect a gap of `D` in catch rate")
	flags.Uint64Var(&o.Seed, "seed", o.Seed, "draw bootstrap samples from seed `N`")
	return cmd
}

func writeReport(source, dir string, o analysis.Options) (*analysis.Analysis, error) {
	table, err := trial.Read(source)
	if err != nil {
		return nil, err
	}
	a, err := analysis.Analyse(table, o)
	if err != nil {
		return nil, err
	}
	return a, report.Write(dir, source, a)
}

func printReportPath(w io.Writer, dir string) {
	fmt.Fprintf(w, "\nreport: %s\n", safetext.Line(filepath.Join(dir, report.Page)))
}
