package cli

import (
	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench/scanners"
)

func scannersConfineCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "confine -- DIR COMMAND...",
		Short:   "Run a scanner in a seal; the bench starts this itself",
		Example: "  stockade bench scanners confine -- scratch bandit --version",
		Hidden:  true,
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			return exitStatus(scanners.Confine(ctx, args[0], args[1:]))
		},
	}
}

// scannersReplayCommand is what {server} stands for in an adapter's command.
func scannersReplayCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "replay TOOLS.json",
		Short:   "Be an MCP server that lists these tools and runs none",
		Example: "  stockade bench scanners replay tools.json",
		Hidden:  true,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return scanners.Replay(args[0], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
