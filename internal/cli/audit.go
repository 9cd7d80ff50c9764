package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/home"
)

func auditCommand() *cobra.Command {
	return group("audit", "Verify and summarize the log of decisions", auditVerifyCommand(), auditReportCommand())
}

func auditVerifyCommand() *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Check that no record was edited, dropped, inserted or moved",
		Long: `Check that no record was edited, dropped, inserted or moved.

FILE is your own log unless given, and needs its audit.head beside it.
The status is 0 if the log is intact, 1 if it was tampered with, and 2 if it
cannot be judged. A line torn by a crash is reported, and is not tampering.`,
		Example: "  stockade audit verify\n  stockade audit verify --key trusted.pub copy/audit.jsonl",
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
	for _, line := range v.Torn {
		fmt.Fprintf(w, "torn: line %d: a write was cut short, as by a crash or a full disk\n", line)
	}
	for _, p := range v.Problems {
		if p.Line > 0 {
			fmt.Fprintf(w, "tampered: line %d: %s\n", p.Line, p.What)
		} else {
			fmt.Fprintf(w, "tampered: %s\n", p.What)
		}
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
	dir, err := home.Dir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "audit", audit.LogName)
	result, err := read(path)
	if err != nil {
		if _, statErr := os.Stat(path); errors.Is(statErr, fs.ErrNotExist) {
			err = fmt.Errorf("there is no audit log at %s\n'stockade mcp' starts one; to read another, give its path", path)
		}
	}
	return result, err
}
