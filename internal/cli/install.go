package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"stockade.example/stockade/internal/clients"
	"stockade.example/stockade/internal/safetext"
)

func installCommand() *cobra.Command {
	var yes bool
	var policyName string
	cmd := &cobra.Command{
		Use:   "install [flags]",
		Short: "Put the guard in front of your clients' MCP servers",
		Long: `Put the guard in front of the MCP servers of Claude Desktop, Claude Code, Cursor, VS Code, Windsurf,
Codex CLI and Gemini CLI, in your own files and in the current folder's. It shows the change, asks, and keeps a backup.
Run it again to change the policy, to wrap new servers, or after moving this program.

The exit status is 1 if the change was not confirmed, a file could not be read or written, or no server is guarded.`,
		Example: "  stockade install\n  stockade install --policy observe\n  stockade install --yes --policy stockade.yaml",
		Args:    cobra.NoArgs,
		PreRunE: checkOwnName,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("policy") {
				if _, err := loadPolicy(cmd, policyName); err != nil {
					return err
				}
			}
			return install(cmd, policyName, yes)
		},
	}
	yesFlag(cmd, &yes)
	cmd.Flags().StringVar(&policyName, "policy", "", "a policy `FILE`, or observe, balanced or strict (default: the one in use, else balanced)")
	return cmd
}

func uninstallCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "uninstall [flags]",
		Short: "Take the guard out of your clients' configs",
		Long: `Undo 'stockade install', and keep any edits made since. It shows the change and asks.
The audit log, the pins and this program stay.

The exit status is 1 if the change was not confirmed, or a file could not be read or written.`,
		Example: "  stockade uninstall\n  stockade uninstall --yes",
		Args:    cobra.NoArgs,
		PreRunE: checkOwnName,
		RunE:    func(cmd *cobra.Command, _ []string) error { return uninstall(cmd, yes) },
	}
	yesFlag(cmd, &yes)
	return cmd
}

func checkOwnName(*cobra.Command, []string) error { return clients.CheckName(os.Args[0]) }

func yesFlag(cmd *cobra.Command, yes *bool) {
	cmd.Flags().BoolVar(yes, "yes", false, "make the change without asking")
}

func install(cmd *cobra.Command, policyName string, yes bool) error {
	wrapper, err := clients.OwnWrapper(policyName)
	if err != nil {
		return err
	}
	backups, err := clients.OwnBackups()
	if err != nil {
		return err
	}
	files, out := clients.Find(backups), cmd.OutOrStdout()
	clients.PlanInstall(files, wrapper, backups)
	previewInstall(out, files, wrapper)
	warnOfPolicies(cmd, files)
	if os.Getenv("STOCKADE_STORE") != "" {
		warn(cmd, "STOCKADE_STORE may hold a password, so it is not written to any config; set it where your clients start, or in each server's env")
	}
	written, err := applyPlan(cmd, files, backups, yes)
	if err != nil {
		return err
	}
	guarded, all := countGuarded(files)
	switch {
	case written > 0:
		fmt.Fprintf(out, "Changed %s; backups are in %s.\n", counted(written, "file"), safetext.Line(string(backups)))
		fmt.Fprintf(out, "Guarded: %d of %s. Restart your clients, then watch with 'stockade console'. To undo: stockade uninstall\n", guarded, counted(all, "server"))
	case guarded > 0:
		fmt.Fprintf(out, "Nothing was changed. Guarded: %d of %s.\n", guarded, counted(all, "server"))
	}
	switch err := untouched(files); {
	case err != nil:
		return err
	case all == 0:
		return foundError{errors.New("found no MCP server in the files of " + strings.Join(clients.Names(), ", ") +
			"\nadd one in your client, or go to a project's folder, and run this again; for another client, see 'stockade mcp --help'")}
	case guarded == 0:
		return foundError{errors.New("no server could be wrapped; each line above says what to do")}
	}
	return nil
}

// warnOfPolicies names each policy in the plan that has gone or been spoilt since it was set.
func warnOfPolicies(cmd *cobra.Command, files []*clients.File) {
	seen := map[string]bool{}
	for _, f := range files {
		if f.Err != nil {
			continue
		}
		for _, s := range f.After.Servers {
			if w, wrapped := s.Wrapper(); wrapped && !seen[w.Policy] {
				seen[w.Policy] = true
				if fault := policyFault(w.Policy); fault != "" {
					warn(cmd, "some servers will not start, as "+fault)
				}
			}
		}
	}
}

func uninstall(cmd *cobra.Command, yes bool) error {
	backups, err := clients.OwnBackups()
	if err != nil {
		return err
	}
	files, out := clients.Find(backups), cmd.OutOrStdout()
	clients.PlanUninstall(files, backups)
	previewUninstall(out, files)
	written, err := applyPlan(cmd, files, backups, yes)
	if err != nil {
		return err
	}
	if written > 0 {
		fmt.Fprintf(out, "Changed %s. Restart your clients.\n", counted(written, "file"))
	} else if untouched(files) == nil {
		fmt.Fprintln(out, "Nothing to undo. If a project's file is still wrapped, run this in its folder.")
	}
	if written > 0 || yes {
		if err := backups.Prune(files); err != nil {
			return foundError{fmt.Errorf("%w\ndelete %s yourself", err, backups)}
		}
	}
	return untouched(files)
}

// applyPlan asks once, and returns how many files it wrote. One that fails does not stop the rest.
func applyPlan(cmd *cobra.Command, files []*clients.File, backups clients.Backups, yes bool) (written int, err error) {
	if !yes && slices.ContainsFunc(files, (*clients.File).Changes) {
		if err := confirm(cmd); err != nil {
			return 0, foundError{errors.Join(untouched(files), err)}
		}
	}
	for _, f := range files {
		if f.Changes() {
			if f.Apply(backups); f.Err == nil {
				written++
			}
		}
	}
	return written, nil
}

func confirm(cmd *cobra.Command) error {
	in, ok := cmd.InOrStdin().(*os.File)
	if !ok || !term.IsTerminal(int(in.Fd())) {
		return errors.New("nothing was changed, as there is no terminal to ask on\nto make this change, run the same command with --yes")
	}
	fmt.Fprint(cmd.ErrOrStderr(), "Make this change? [y/N] ")
	answer, _ := bufio.NewReader(in).ReadString('\n') // the end of input is a no
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New("nothing was changed")
	}
	return nil
}

// untouched names each file that could not be read or written.
func untouched(files []*clients.File) error {
	var faults []error
	for _, f := range files {
		if f.Err != nil {
			faults = append(faults, fmt.Errorf("%s was left untouched: %s", safetext.Line(f.Path), safetext.Line(f.Err.Error())))
		}
	}
	if faults == nil {
		return nil
	}
	return foundError{fmt.Errorf("%w\nmend that, and run the command again", errors.Join(faults...))}
}

// countGuarded counts servers as the files now stand.
func countGuarded(files []*clients.File) (guarded, all int) {
	for _, f := range files {
		now := f.After
		if f.Err != nil {
			now = f.Before
		}
		if now == nil {
			continue
		}
		for _, s := range now.Servers {
			if all++; s.Guarded() {
				guarded++
			}
		}
	}
	return guarded, all
}
