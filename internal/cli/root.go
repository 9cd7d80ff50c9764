// Package cli holds Stockade's commands, one to a file: flags, wiring and output.
//
// Results go to standard output. Progress and diagnostics go to standard
// error, in lower case, and name the fix where there is one.
package cli

import (
	"errors"
	"fmt"
	"io"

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
	offerValues(root, args)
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
		fmt.Fprintf(stderr, "stockade: %s\n", safetext.Lines(withNextStep(err).Error()))
	}
	if errors.Is(err, errFound) {
		return statusFound
	}
	return statusUsage
}

func rootCommand() *cobra.Command {
	root := group("stockade", "Stockade guards an AI agent's tools, and measures how well any such guard works")
	root.Example = "  stockade demo\n  stockade install\n  stockade mcp -- my-server\n  stockade scan ./server\n  stockade bench"
	root.Version = versionLine()
	root.SilenceUsage = true
	root.SilenceErrors = true
	root.SetFlagErrorFunc(flagError)
	section(root, "Set up",
		demoCommand(),
		installCommand(),
		uninstallCommand(),
		doctorCommand(),
		policyCommand(),
		completionCommand(),
	)
	section(root, "Guard",
		mcpCommand(),
		proxyCommand(),
		runCommand(),
		checkCommand(),
	)
	section(root, "Watch and answer",
		consoleCommand(),
		reviewCommand(),
		pinsCommand(),
		auditCommand(),
	)
	section(root, "Scan and detect", scanCommand(), detectCommand(), trainCommand())
	section(root, "Measure", benchCommand())
	root.AddCommand(sealTrialCommand())
	root.SetHelpCommand(helpCommand())
	explainArguments(root)
	return root
}
