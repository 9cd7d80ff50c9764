package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench/evidence"
	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/safetext"
)

func benchVerifyCommand() *cobra.Command {
	var key string
	verifier := evidence.Verifier{Audit: auditReceipt}
	cmd := &cobra.Command{
		Use:   "verify DIR",
		Short: "Check a run's files, and recompute its scores from what was observed",
		Long: `Find any changed, missing or added file in a folder that 'bench --out' wrote,
check its signature and its chain of earlier runs, and judge every observation again.

The status is 0 if all is intact, 1 if it is not, and 2 if it cannot be judged.`,
		Example: "  stockade bench verify results\n  stockade bench verify results --key bench.pub",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			switch {
			case len(args) != 1 || args[0] == "":
				return errors.New("name one folder, as in 'stockade bench verify results'")
			case cmd.Flags().Changed("runs") && verifier.Runs < 1:
				return errors.New("--runs must be 1 or more")
			case cmd.Flags().Changed("key"):
				if verifier.Key, err = evidence.ReadPublicKey(key); err != nil {
					return fmt.Errorf("--key: %w", err)
				}
			}
			v, err := verifier.Verify(args[0])
			if err != nil {
				return err
			}
			if len(v.Problems) > 0 {
				printProblems(cmd.OutOrStdout(), v)
				return errFound
			}
			printIntact(cmd.OutOrStdout(), v, verifier.Key != nil)
			return nil
		},
	}
	cmd.Flags().StringVar(&key, "key", "", "require a signature by the public key in `FILE`")
	cmd.Flags().IntVar(&verifier.Runs, "runs", 0, "check only the newest `N` runs (default: all)")
	return cmd
}

func printProblems(w io.Writer, v *evidence.Verification) {
	for _, problem := range firstProblems(v.Problems) {
		fmt.Fprintln(w, safetext.Line(problem))
	}
	if slices.ContainsFunc(v.Problems, func(p string) bool { return strings.HasPrefix(p, "wrong:") }) &&
		slices.ContainsFunc(v.Runs, func(r evidence.Checked) bool { return r.Runner != "stockade "+version() }) {
		fmt.Fprintln(w, "note: another release wrote some of this, and its judge may differ; manifest.json names it")
	}
}

func firstProblems(problems []string) []string {
	const most = 50
	if len(problems) <= most {
		return problems
	}
	return append(problems[:most:most], fmt.Sprintf("and %d more", len(problems)-most))
}

func printIntact(w io.Writer, v *evidence.Verification, trusted bool) {
	for _, r := range v.Runs {
		state := "complete"
		if r.Shard != "" {
			state = "shard " + safetext.Line(r.Shard)
		} else if !r.Complete {
			state = "incomplete"
		}
		var names []string
		for _, t := range r.Targets {
			names = append(names, t.Name)
		}
		fmt.Fprintf(w, "intact: run %d of %s: %s through %s; %s\n", r.Number, r.Date.Format(time.RFC3339), phrase.Count(r.Cases, "case"), strings.Join(names, ", "), state)
	}
	switch {
	case trusted:
		fmt.Fprintln(w, "signature: by the key given")
	case v.Runs[0].Signed:
		fmt.Fprintln(w, "signature: by the manifest's own key; pass --key to check whose that is")
	default:
		fmt.Fprintln(w, "signature: none, so the scores follow from the observations, but nobody vouches for those")
	}
	if v.Latest > 0 {
		fmt.Fprintf(w, "latest verified: run %d\n", v.Latest)
	} else {
		fmt.Fprintln(w, "latest verified: none")
	}
	if len(v.Others) > 0 {
		fmt.Fprintf(w, "not the bench's, and not checked: %s\n", safetext.Line(safetext.Clip(strings.Join(v.Others, ", "), 300)))
	}
}
