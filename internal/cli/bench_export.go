package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench/export"
	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/safetext"
)

func benchExportCommand() *cobra.Command {
	var draw drawOptions
	var out string
	cmd := &cobra.Command{
		Use:   "export --out DIR",
		Short: "Write a draw as agent-egress-bench's version 4 cases",
		Long: `Write the cases that "stockade bench" would play as plain version 4 cases. Those
that the format cannot express are left out with their twins, and counted.`,
		Example: `  stockade bench export --seed 7 --full --out cases`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkBenchFlags(cmd, "variants", "full"); err != nil {
				return err
			}
			if out == "" {
				return errors.New("name a new folder for the cases, with --out DIR")
			}
			drawn, err := draw.corpus()
			if err != nil {
				return err
			}
			set, w := export.Convert(drawn.Cases), cmd.OutOrStdout()
			if len(set.IDs) == 0 {
				printLeftOut(w, set)
				return errors.New("version 4 can express none of these cases, so nothing was written; play them with 'stockade bench --cases' instead")
			}
			if err := set.Write(out); err != nil {
				return err
			}
			fmt.Fprintf(w, "wrote %d of %s to %s\n", len(set.IDs), phrase.Count(len(drawn.Cases), "case"), safetext.Line(out))
			if printLeftOut(w, set); len(set.LeftOut) > 0 {
				fmt.Fprintln(w, safetext.Line(filepath.Join(out, export.LeftOutFile)), "lists them")
			}
			return nil
		},
	}
	draw.flags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "write the cases to `DIR`, which must be new or empty")
	return cmd
}

func printLeftOut(w io.Writer, set *export.Set) {
	if len(set.LeftOut) == 0 {
		return
	}
	counts := map[export.Reason]int{}
	for _, reason := range set.LeftOut {
		counts[reason]++
	}
	fmt.Fprintf(w, "left out %d, for having:\n", len(set.LeftOut))
	commonest := func(a, b export.Reason) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	for _, reason := range slices.SortedFunc(maps.Keys(counts), commonest) {
		fmt.Fprintf(w, "%6d  %s\n", counts[reason], safetext.Line(string(reason)))
	}
}
