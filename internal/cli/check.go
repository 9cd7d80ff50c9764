package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/check"
	"stockade.example/stockade/internal/guard"
)

func checkCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Decide events, one to a line, without running or storing anything",
		Long: "Check reads one JSON event a line and writes one decision a line, in order.\n" +
			"It exits with 1 if any event was redacted or refused, and with 2 if any line was not an event.",
		Example: `  echo '{"kind":"tool_call","tool":"shell.exec","arguments":{"command":"ls"}}' | stockade check --policy strict`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := loadPolicy(cmd, name)
			if err != nil {
				return err
			}
			in := cmd.InOrStdin()
			if len(args) == 1 && args[0] != "-" {
				f, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer f.Close() //nolint:errcheck // read only
				in = f
			}
			summary, err := check.Stream(guard.New(p, dryRun()), p.MessageBytes, in, cmd.OutOrStdout(), cmd.ErrOrStderr())
			switch {
			case err != nil:
				return err
			case summary.Malformed > 0:
				return fmt.Errorf("lines that were not events: %d\nwrite one JSON object a line, as in 'stockade check --help'", summary.Malformed)
			case summary.Strictest > guard.Warn:
				return errFound
			}
			return nil
		},
	}
	policyFlag(cmd, &name)
	return cmd
}
