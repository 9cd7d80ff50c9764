package cli

import (
	"os"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/demo"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Watch the guard allow, deny and hold calls to mock tools",
		Example: "  stockade demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			return demo.Run(cmd.Context(), self, cmd.OutOrStdout())
		},
	}
	cmd.AddCommand(&cobra.Command{
		Use:    "server",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return demo.Serve(cmd.InOrStdin(), cmd.OutOrStdout())
		},
	})
	return cmd
}
