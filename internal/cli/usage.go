package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// group returns a command that only holds others. Left to itself, cobra
// answers a mistyped subcommand with help and a status of 0.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	for _, c := range commands {
		if cmd.Example != "" {
			cmd.Example += "\n"
		}
		cmd.Example += c.Example
	}
	cmd.AddCommand(commands...)
	return cmd
}

// section adds commands to root, under a heading in its help.
func section(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, c := range commands {
		c.GroupID = title
	}
	root.AddCommand(commands...)
}

// helpCommand replaces cobra's, which answers an unknown topic with a status of 0.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]...",
		Short:   "Describe a command",
		Example: "  stockade help policy init",
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, err := cmd.Root().Find(args)
			if err != nil || len(rest) > 0 {
				return argumentsError(topic, rest, err)
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}

// explainArguments makes cmd and all under it say what they take, where cobra would only count arguments.
func explainArguments(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return argumentsError(cmd, args, err)
			}
			return nil
		}
	}
	for _, c := range cmd.Commands() {
		explainArguments(c)
	}
}

func argumentsError(cmd *cobra.Command, args []string, cause error) error {
	path := cmd.CommandPath()
	if cmd.HasAvailableSubCommands() && len(args) > 0 {
		cmd.SuggestionsMinimumDistance = 2
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return fmt.Errorf("unknown command %q\ndid you mean '%s %s'?", args[0], path, near[0])
		}
		return fmt.Errorf("unknown command %q\n'%s --help' lists the commands", args[0], path)
	}
	// Cobra's own checks are told from a command's by their wording, as they have no type.
	if cause != nil && !strings.Contains(cause.Error(), "arg(s)") && !strings.HasPrefix(cause.Error(), "unknown command") {
		return cause
	}
	_, takes, _ := strings.Cut(cmd.Use, " ")
	if takes = strings.TrimSpace(strings.ReplaceAll(takes, "[flags]", "")); takes == "" {
		takes = "no arguments"
	}
	example, _, _ := strings.Cut(cmd.Example, "\n")
	return fmt.Errorf("'%s' takes %s, and was given %d\nfor example: %s", path, takes, len(args), strings.TrimSpace(example))
}

// flagError says what a flag takes, where the parser would name one of Go's functions.
func flagError(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		var takes string
		switch kind := bad.GetFlag().Value.Type(); {
		case errors.Is(err, strconv.ErrRange):
			takes = "a number nearer to zero"
		case kind == "duration":
			takes = "a time with its unit, as in 30s or 5m"
		case kind == "bool":
			takes = "no value, or true or false"
		case !errors.Is(err, strconv.ErrSyntax):
		case strings.HasPrefix(kind, "float"):
			takes = "a number"
		case strings.HasPrefix(kind, "int"):
			takes = "a whole number"
		case strings.HasPrefix(kind, "uint"):
			takes = "a whole number from 0"
		}
		if takes != "" {
			err = fmt.Errorf("--%s takes %s, not %q", bad.GetFlag().Name, takes, bad.GetValue())
		}
	}
	return fmt.Errorf("%w\nsee '%s --help'", err, cmd.CommandPath())
}

// withNextStep adds one to an error about a file that has come up from the system with none.
func withNextStep(err error) error {
	fault, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok || !strings.HasSuffix(err.Error(), fault.Error()):
		return err
	case errors.Is(fault, fs.ErrNotExist):
		return fmt.Errorf("%w\ncheck the path; a relative one starts at the current folder", err)
	case errors.Is(fault, syscall.EISDIR):
		return fmt.Errorf("%w\nname a file, not its folder", err)
	case errors.Is(fault, fs.ErrPermission):
		return fmt.Errorf("%w\ncheck who owns it and its folder, and their permissions", err)
	}
	return err
}
