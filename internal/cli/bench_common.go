package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stockade.example/stockade/internal/bench/trial"
)

// checkBenchFlags refuses an empty value: an unset variable in a script must not switch
// a gate off, lose the results or change the cases. Of the exclusive flags, it allows one.
func checkBenchFlags(cmd *cobra.Command, exclusive ...string) (err error) {
	chosen := ""
	cmd.Flags().Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		switch takes, _ := pflag.UnquoteUsage(f); {
		case slices.Contains(values, ""):
			err = fmt.Errorf("--%s is empty; give it %s, or leave it out", f.Name, takes)
		case !slices.Contains(exclusive, f.Name):
		case chosen != "":
			err = fmt.Errorf("give --%s or --%s, not both", chosen, f.Name)
		default:
			chosen = f.Name
		}
	})
	return err
}

// claimFolder makes the folder of --out, unless it holds trials but not the file or folder that marks them as this bench's.
func claimFolder(dir, mark string) error {
	if _, err := os.Stat(filepath.Join(dir, mark)); err != nil {
		if _, err := os.Stat(filepath.Join(dir, trial.File)); err == nil {
			return fmt.Errorf("%s holds another bench's %s, which this run would replace; choose another --out", dir, trial.File)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("--out needs a folder that can be written: %w", err)
	}
	return nil
}

// untilInterrupted lets a bench end the programs that it started.
func untilInterrupted(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
