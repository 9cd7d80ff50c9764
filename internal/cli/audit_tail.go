package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/safetext"
)

func auditTailCommand() *cobra.Command {
	var after uint64
	var follow bool
	cmd := &cobra.Command{
		Use:   "tail",
		Short: "Print decisions as JSON lines, for a log shipper",
		Long: `Print decisions as JSON lines, for a log shipper.

It prints each decision once, in order, from the oldest that is kept and across
rotated files. To resume, give --after the "seq" of the last line that you have.
If some were pruned or damaged it says so on standard error, and without
--follow the status is then 1. A signal or a closed pipe ends it with status 0.`,
		Example: "  stockade audit tail --follow\n  stockade audit tail --after 1200 >> shipped.jsonl",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return tailAudit(cmd, after, follow) },
	}
	cmd.Flags().Uint64Var(&after, "after", 0, "start after the decision with this `ID`")
	cmd.Flags().BoolVar(&follow, "follow", false, "wait for more, and for a log that does not exist yet")
	return cmd
}

func tailAudit(cmd *cobra.Command, after uint64, follow bool) error {
	dir, err := auditDir()
	if err != nil {
		return err
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // makes a closed pipe an error
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	out, terminal := cmd.OutOrStdout(), false
	if f, ok := out.(*os.File); ok {
		terminal = term.IsTerminal(int(f.Fd()))
		go func() {
			if proc.AwaitNoReader(f) {
				stop()
			}
		}()
	}

	var outcome error
	tail := audit.Tail{
		From: audit.After(after), Follow: follow,
		Visit: func(_ audit.Logged, line []byte) error {
			if terminal {
				line = []byte(safetext.Line(string(line)))
			}
			_, err := fmt.Fprintf(out, "%s\n", line)
			return err
		},
		Lost: func(why string) {
			fmt.Fprintf(cmd.ErrOrStderr(), "stockade: warning: %s: see 'stockade audit verify'\n", why)
			if !follow {
				outcome = errFound
			}
		},
	}
	done := make(chan error, 1)
	go func() { done <- tail.Run(ctx, auditLog(dir)) }()
	select {
	case err = <-done:
	case <-afterGrace(ctx):
		return nil // stuck in a write that nobody reads
	}
	switch {
	case proc.IsBrokenPipe(err):
		return nil
	case err == nil:
		return outcome
	}
	return explainNoLog(dir, err)
}

// afterGrace fires once ctx has ended and a line has had time to be finished.
func afterGrace(ctx context.Context) <-chan struct{} {
	over := make(chan struct{})
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, func() { close(over) }) })
	return over
}
