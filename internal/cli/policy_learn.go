package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/learn"
)

func policyLearnCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "learn [LOG]",
		Short: "Write a least-privilege policy from the calls in the audit log",
		Long: `Write a least-privilege policy from the calls in the audit log.

Work for a while under --policy observe first. The policy allows the tools,
folders and hosts that were used, and denies the rest. Nothing is learned from
a call that was flagged: a comment at the end lists those, with the reasons.
LOG is your own log unless given.

The shell empties the file after > first, and no edit of yours is carried over.
To learn again, write to a new file and compare the two.`,
		Example: "  stockade policy learn > " + policyFile,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			log := decisionLog{args: args}
			result, err := learn.From(log.each)
			if errors.Is(err, learn.ErrNoCalls) {
				return fmt.Errorf("%w\n%s", err, observeFirst)
			} else if err != nil {
				return err
			}
			if _, err := cmd.OutOrStdout().Write(result.Policy); err != nil {
				return err
			}
			log.warnOfDamage(cmd)
			fmt.Fprintf(cmd.ErrOrStderr(), "stockade: calls learned from: %d, left out: %d; try the saved file with: stockade policy replay --policy FILE\n",
				result.Learned, result.LeftOut)
			return nil
		},
	}
}

const observeFirst = "use your agent for a while under 'stockade install --policy observe' or 'stockade mcp --policy observe', then try again"

// A decisionLog is the audit log that a command's arguments name, or else the user's own.
type decisionLog struct {
	args    []string
	damaged int
}

func (l *decisionLog) each(visit func(audit.Logged)) error {
	_, err := withAuditLog(l.args, func(path string) (_ *struct{}, err error) {
		l.damaged, err = audit.Each(path, visit)
		return nil, err
	})
	return err
}

func (l *decisionLog) warnOfDamage(cmd *cobra.Command) {
	if l.damaged > 0 {
		warn(cmd, fmt.Sprintf("damaged lines of the log were left out: %d; 'stockade audit verify' names them", l.damaged))
	}
}
