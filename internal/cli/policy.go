package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/check"
	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/safetext"
)

// policyFile is where "policy init" writes and "policy validate" looks.
const policyFile = "stockade.yaml"

func policyFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "policy", policy.DefaultPreset, "a policy `FILE`, or the preset observe, balanced or strict")
}

func loadPolicy(cmd *cobra.Command, name string) (*policy.Policy, error) {
	p, err := policy.Load(name)
	if err != nil {
		return nil, err
	}
	for _, warning := range p.Warnings {
		warn(cmd, warning)
	}
	return p, nil
}

func warn(cmd *cobra.Command, text string) {
	fmt.Fprintf(cmd.ErrOrStderr(), "stockade: warning: %s\n", safetext.Line(text))
}

func policyCommand() *cobra.Command {
	return group("policy", "Write, learn, validate and test policies", policyInitCommand(), policyLearnCommand(), policyValidateCommand(), policyTestCommand(),
		policyReplayCommand(), policySchemaCommand())
}

func policyInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [FILE]",
		Short:   "Write a short commented policy (default " + policyFile + ")",
		Example: "  stockade policy init",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := append(args, policyFile)[0]
			f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s already exists; name another file", path)
			} else if err != nil {
				return err
			}
			_, err = f.Write(policy.Starter)
			if err := errors.Join(err, f.Close()); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %s; use it with: stockade mcp --policy %[1]s -- COMMAND\n", safetext.Line(path))
			return nil
		},
	}
}

func policyValidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "validate [FILE]...",
		Short:   "Check policies, and warn of rules that never win (default " + policyFile + ")",
		Example: "  stockade policy validate stockade.yaml",
		RunE: func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 {
				names = []string{policyFile}
			}
			var errs []error
			for _, name := range names {
				if _, err := loadPolicy(cmd, name); err != nil {
					errs = append(errs, err)
					continue
				}
				fmt.Fprintf(cmd.OutOrStdout(), "%s is valid\n", safetext.Line(name))
			}
			return errors.Join(errs...)
		},
	}
}

func policySchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of policies, for completion in an editor",
		Long: `Print a JSON Schema of policies, for completion in an editor.

Save it beside the policy, and make this the policy's first line:
  # yaml-language-server: $schema=stockade.schema.json`,
		Example: "  stockade policy schema > stockade.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(policy.Schema)
			return err
		},
	}
}

func policyTestCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:     "test SCENARIOS",
		Short:   "Run a file of scenarios against a policy, and print expected against actual verdicts",
		Example: "  stockade policy test examples/scenarios.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			suite, err := check.LoadSuite(args[0])
			if err != nil {
				return err
			}
			if suite.Policy != "" && !cmd.Flags().Changed("policy") {
				name = suite.Policy
			}
			p, err := loadPolicy(cmd, name)
			if err != nil {
				return err
			}
			failed, err := suite.Run(guard.New(p, dryRun()), cmd.OutOrStdout())
			if err == nil && failed > 0 {
				return errFound
			}
			return err
		},
	}
	policyFlag(cmd, &name)
	return cmd
}
