package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/home"
	"stockade.example/stockade/internal/safetext"
)

func auditCommand() *cobra.Command {
	return group("audit", "Verify, summarize, explain, stream and prune the log of decisions",
		auditVerifyCommand(), auditReportCommand(), auditExplainCommand(), auditTailCommand(), auditRotateCommand(), auditPruneCommand())
}

func auditVerifyCommand() *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Check that no record was edited, dropped, inserted or moved",
		Long: `Check that no record was edited, dropped, inserted or moved.

FILE is an audit.jsonl or its folder, and by default your own. Its rotated
files and its audit.head belong beside it.
The status is 0 if the log is intact, 1 if it was tampered with, and 2 if it
cannot be judged. A line torn by a crash is reported, and is not tampering.`,
		Example: "  stockade audit verify\n  stockade audit verify --key trusted.pub copy/",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			v, err := withAuditLog(args, func(path string) (*audit.Verification, error) { return audit.Verify(path, key) })
			if err != nil {
				return err
			}
			return printVerification(cmd.OutOrStdout(), v)
		},
	}
	cmd.Flags().StringVar(&key, "key", "", "trust the public key in this `file` (default: audit.pub beside the log)")
	return cmd
}

func printVerification(w io.Writer, v *audit.Verification) error {
	for _, place := range v.Torn {
		fmt.Fprintf(w, "torn: %s: a write was cut short, as by a crash or a full disk\n", place)
	}
	for _, p := range v.Pruned {
		if p.Damaged {
			fmt.Fprintf(w, "pruned: IDs %d to %d did not verify when they were pruned at %s\n", p.From, p.Through, p.At.Format(time.RFC3339))
		} else {
			fmt.Fprintf(w, "pruned: IDs up to %d%s; last pruned at %s, to keep %s\n", p.Through, madeUntil(p.Until), p.At.Format(time.RFC3339), safetext.Line(p.Keep))
		}
	}
	for _, p := range v.Problems {
		fmt.Fprintf(w, "tampered: %s\n", p)
	}
	if len(v.Problems) > 0 {
		return errFound
	}
	fmt.Fprintf(w, "intact: records: %d, not yet covered by a signature: %d\n", v.Records, v.Unsigned)
	return nil
}

func auditReportCommand() *cobra.Command {
	var formatName string
	cmd := &cobra.Command{
		Use:     "report [FILE]",
		Short:   "Count decisions, and list the denial reasons and the highest risks",
		Example: "  stockade audit report\n  stockade audit report --format csv > decisions.csv",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := audit.ParseFormat(formatName)
			if err != nil {
				return err
			}
			summary, err := withAuditLog(args, audit.Summarize)
			if err != nil {
				return err
			}
			report, err := format(summary)
			if err != nil {
				return err
			}
			if _, err := cmd.OutOrStdout().Write(report); err != nil {
				return err
			}
			if summary.Damaged > 0 {
				return foundError{errors.New("the report leaves out damaged lines: 'stockade audit verify' names them")}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&formatName, "format", "text", "text, csv, json or markdown")
	return cmd
}

// withAuditLog calls read on the log that args name, or else on the user's own.
func withAuditLog[T any](args []string, read func(path string) (*T, error)) (*T, error) {
	if len(args) > 0 {
		return read(args[0])
	}
	dir, err := auditDir()
	if err != nil {
		return nil, err
	}
	result, err := read(auditLog(dir))
	return result, explainNoLog(dir, err)
}

func auditDir() (string, error) {
	state, err := home.Dir()
	return filepath.Join(state, home.Audit), err
}

func auditLog(dir string) string { return filepath.Join(dir, audit.LogName) }

// explainNoLog rewords the error of a command that found no log in dir.
func explainNoLog(dir string, err error) error {
	if _, statErr := os.Stat(auditLog(dir)); errors.Is(err, fs.ErrNotExist) && statErr != nil {
		return fmt.Errorf("there is no audit log at %s\na guard starts one, so restart your clients after 'stockade install'; if yours is elsewhere, set %s", auditLog(dir), home.Variable)
	}
	return err
}
