package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/bench/validate"
	"stockade.example/stockade/internal/safetext"
)

func benchValidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate [PATH]...",
		Short: "Check cases, scenarios, results, summaries and profiles",
		Long: `Check files against the rules of their own kind and version, and count the cases.
A folder is walked, passing over files of no known kind. With no PATH, check the
built-in corpus. The status is 1 if there are faults.`,
		Example: `  stockade bench validate
  stockade bench validate agent-egress-bench/cases
  stockade bench validate my-scenarios.yaml results`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			check := validate.Builtin
			if len(paths) > 0 {
				check = func() (*validate.Report, error) { return validate.Paths(paths) }
			}
			report, err := check()
			if err != nil {
				return err
			}
			if len(report.Checked)+report.Total() == 0 {
				return errors.New("found no cases, scenarios, results, summaries or profiles; they are .json, .jsonl or .yaml files")
			}
			if printValidation(cmd.OutOrStdout(), report); report.Total() > 0 {
				return errFound
			}
			return nil
		},
	}
}

func printValidation(w io.Writer, r *validate.Report) {
	for _, fault := range r.Faults {
		fmt.Fprintln(w, safetext.Line(fault.String()))
	}
	if r.Unlisted > 0 {
		fmt.Fprintf(w, "and %d more\n", r.Unlisted)
	}
	if r.Total() > 0 {
		fmt.Fprintln(w)
	}
	if len(r.Categories) > 0 {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "category\tblock\tallow\twarn")
		var all validate.Verdicts
		for _, name := range slices.Sorted(maps.Keys(r.Categories)) {
			v := r.Categories[name]
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\n", safetext.Line(safetext.Clip(name, 128)), v.Block, v.Allow, v.Warn)
			all = validate.Verdicts{Block: all.Block + v.Block, Allow: all.Allow + v.Allow, Warn: all.Warn + v.Warn}
		}
		fmt.Fprintf(table, "all\t%d\t%d\t%d\n\n", all.Block, all.Allow, all.Warn)
		_ = table.Flush() // a failed write to a terminal has nowhere to be reported
	}
	var checked []string
	for _, kind := range slices.Sorted(maps.Keys(r.Checked)) {
		checked = append(checked, phrase.Count(r.Checked[kind], string(kind)))
	}
	verdict := "valid"
	if r.Total() > 0 {
		verdict = phrase.Count(r.Total(), "fault")
	}
	if checked != nil {
		verdict += ": checked " + strings.Join(checked, ", ")
	}
	if r.PassedOver > 0 {
		verdict += "; passed over " + phrase.Count(r.PassedOver, "other file")
	}
	fmt.Fprintln(w, verdict)
}
