package cli

import (
	"os"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench/seal"
)

const sealTrial = "seal-trial"

// sealAvailable says why this machine cannot make a seal, given the path of this program.
func sealAvailable(self string) error { return seal.Available([]string{self, sealTrial}) }

func sealTrialCommand() *cobra.Command {
	return &cobra.Command{
		Use:    sealTrial,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			return seal.Trial(cmd.OutOrStdout(), []string{self, "--version"})
		},
	}
}
