// Package cli holds Stockade's commands, one to a file: flags, wiring and output.
//
// Results go to standard output. Progress and diagnostics go to standard
// error, in lower case, and name the fix where there is one.
package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/safetext"
)

// Exit statuses, which scripts rely on.
const (
	statusFine  = 0
	statusFound = 1 // something was refused or found, or a gate failed
	statusUsage = 2 // bad usage or input
)

// errFound ends a command with statusFound. Alone it prints nothing, because
// the command's output has already said what was found.
var errFound = errors.New("found")

// foundError ends a command with statusFound and prints its cause.
type foundError struct{ error }

func (foundError) Is(target error) bool { return target == errFound }

// exitStatus ends a command silently, with the status of a program that it ran.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Run executes one command line and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.Execute()
	if err == nil {
		return statusFine
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != errFound { //nolint:errorlint // only the bare sentinel is silent
		fmt.Fprintf(stderr, "stockade: %s\n", safetext.Lines(err.Error()))
	}
	if errors.Is(err, errFound) {
		return statusFound
	}
	return statusUsage
}

func rootCommand() *cobra.Command {
	root := group("stockade", "Stockade guards an AI agent's tools, and measures how well any such guard works")
	root.Version = version()
	root.SilenceUsage = true
	root.SilenceErrors = true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nsee '%s --help'", err, cmd.CommandPath())
	})
	// Guard.
	root.AddCommand(mcpCommand(), proxyCommand(), runCommand(), checkCommand(), reviewCommand(), policyCommand(), demoCommand())

	// Records.
	root.AddCommand(pinsCommand(), auditCommand())

	// Detection.
	root.AddCommand(scanCommand(), trainCommand(), detectCommand())

	// Measurement.
	root.AddCommand(benchCommand(), doctorCommand(), sealTrialCommand())

	return root
}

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

// version is the module version that the Go toolchain stamped on this binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
