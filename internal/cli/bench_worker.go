package cli

import (
	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench/play"
	"stockade.example/stockade/internal/bench/witness"
)

// benchFixtureCommand is what {server} stands for in a target's command.
func benchFixtureCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "fixture ADDR",
		Short:   "Join standard input and output to a bench's MCP server",
		Example: `  stockade mcp -- stockade bench fixture "$AEB_MCP_STDIO_UPSTREAM_ADDR"`,
		Hidden:  true,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return witness.Bridge(args[0], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

func benchWorkerCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "worker",
		Short:   "Play cases; the bench starts this itself",
		Example: "  stockade bench worker",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			return play.Work(ctx, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
