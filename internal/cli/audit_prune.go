package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/guard/audit"
)

func auditRotateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rotate",
		Short: "Close the file being written, and print its new path",
		Long: `Close the file being written, and print its new path.

Guards do this by themselves at 16 MB, and may be running. Nothing is deleted,
and the chain goes on in the next file.`,
		Example: "  stockade audit rotate",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := auditDir()
			if err != nil {
				return err
			}
			switch path, err := audit.Rotate(dir); {
			case err != nil:
				return explainNoLog(dir, err)
			case path == "":
				fmt.Fprintln(cmd.ErrOrStderr(), "stockade: nothing to rotate: the newest file holds no record")
			default:
				fmt.Fprintln(cmd.OutOrStdout(), path)
			}
			return nil
		},
	}
}

type pruneOptions struct {
	keep      string
	auto, yes bool
}

func auditPruneCommand() *cobra.Command {
	var o pruneOptions
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Delete the oldest files, and sign a statement that they went",
		Long: `Delete the oldest files, and sign a statement that they went.

Without --yes it only says what would go. A rotated file goes whole, when its
newest decision is older than the age, or while the log is larger than the size.
The file being written never goes. What is left still verifies.`,
		Example: "  stockade audit prune --keep 90d\n  stockade audit prune --keep 90d,1GB --auto --yes\n  stockade audit prune --keep all --auto --yes",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.OutOrStdout()) },
	}
	f := cmd.Flags()
	f.StringVar(&o.keep, "keep", "", "the `LIMIT`: an age (12h, 90d), a size (500MB, 1GB), both with a comma, or all (default: what --auto set)")
	f.BoolVar(&o.auto, "auto", false, "also have guards prune to this limit from now on; --keep all ends that")
	f.BoolVar(&o.yes, "yes", false, "do it")
	return cmd
}

func (o pruneOptions) limit(dir string) (audit.Keep, error) {
	if o.keep != "" {
		return audit.ParseKeep(o.keep)
	}
	keep, err := audit.ReadKeep(dir)
	if err == nil && keep.All() {
		err = errors.New("no limit is set, so all of the log is kept\ngive one, as in 'stockade audit prune --keep 90d'")
	}
	return keep, err
}

func (o pruneOptions) run(w io.Writer) error {
	dir, err := auditDir()
	if err != nil {
		return err
	}
	keep, err := o.limit(dir)
	if err != nil {
		return err
	}
	plan, err := audit.PlanPrune(dir, keep)
	if o.auto && errors.Is(err, fs.ErrNotExist) && audit.Name(dir) == "" {
		plan, err = new(audit.Plan), nil // the limit may be set before the first guard runs
	}
	if err != nil {
		return explainNoLog(dir, err)
	}
	if o.yes {
		if err = plan.Prune(); err == nil && o.auto {
			err = audit.SetKeep(dir, keep)
		}
		if errors.Is(err, syscall.ENOSPC) {
			return fmt.Errorf("%w\na prune signs a statement before it deletes: free a few KB elsewhere on that disk, and run it again", err)
		}
		if err != nil {
			return err
		}
	}
	o.print(w, plan, keep)
	return nil
}

func (o pruneOptions) print(w io.Writer, plan *audit.Plan, keep audit.Keep) {
	deleted, prune := "would delete", "would prune"
	if o.yes {
		deleted, prune = "deleted", "now prune"
	}
	for _, f := range plan.Files {
		fmt.Fprintf(w, "%s %s: %d KB%s\n", deleted, f.Name, (f.Bytes+999)/1000, madeUntil(f.Until))
	}
	for _, p := range plan.Problems {
		fmt.Fprintf(w, "tampered: %s\n", p)
	}
	switch {
	case len(plan.Files) > 0:
		fmt.Fprintf(w, "in all: IDs %d to %d, decisions: %d\n", plan.From, plan.Through, plan.Decisions)
	case !keep.All():
		fmt.Fprintf(w, "no rotated file is beyond %s; the file being written stays until it is rotated\n", keep)
	case !o.auto:
		fmt.Fprintln(w, "all of the log is kept")
	}
	if plan.Damaged {
		fmt.Fprintln(w, "pruning these takes the evidence of tampering, and leaves only a note that they did not verify")
	}
	switch {
	case o.auto && keep.All():
		fmt.Fprintf(w, "guards %s nothing\n", prune)
	case o.auto:
		fmt.Fprintf(w, "guards %s the log to %s as they write\n", prune, keep)
	case o.keep == "":
		fmt.Fprintf(w, "guards prune the log to %s as they write\n", keep)
	}
	if !o.yes && (o.auto || len(plan.Files) > 0) {
		fmt.Fprintln(w, "nothing was changed: add --yes to do it")
	}
}

func madeUntil(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return ", newest decision " + t.Format(time.RFC3339)
}
