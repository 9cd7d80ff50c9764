package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/bench/report"
	"stockade.example/stockade/internal/bench/scanners"
	"stockade.example/stockade/internal/bench/servers"
	"stockade.example/stockade/internal/filelock"
	"stockade.example/stockade/internal/safetext"
)

type benchScannersOptions struct {
	runner                         scanners.Runner
	scanners, cases, only          []string
	export                         string
	list, coverage, online, noSeal bool
}

func benchScannersCommand() *cobra.Command {
	var o benchScannersOptions
	cmd := &cobra.Command{
		Use:   "scanners",
		Short: "Measure scanners on MCP servers with known flaws",
		Long: `Run scanners on flawed servers, their fixed twins and decoys, and score them by
any finding, by class and by pair. No server is started, and nothing is installed.
The status is 1 if any scan ended in an error.`,
		Example: `  stockade bench scanners --list
  stockade bench scanners --out scanners
  stockade bench scanners --scanner bandit --scanner mine.yaml --out scanners`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.scanners, "scanner", nil, "a scanner to measure, as `NAME|FILE`: a name from --list, or an adapter file; may be repeated (default: those that are ready, and run offline)")
	flags.StringVar(&o.runner.Out, "out", "", "write raw output, trials and reports to `DIR`, and resume any run that it holds")
	flags.StringArrayVar(&o.cases, "cases", nil, "use the cases under `DIR` instead of the built-in ones, which are named "+servers.BuiltinName+"; may be repeated")
	flags.StringArrayVar(&o.only, "only", nil, "use only the cases whose name, class or language matches `GLOB`; may be repeated")
	flags.IntVar(&o.runner.Jobs, "jobs", runtime.GOMAXPROCS(0), "run `N` scans at once")
	flags.IntVar(&o.runner.Repeats, "repeats", 0, "scan each server `N` times, and take the majority (default: as each adapter says, usually 1)")
	flags.DurationVar(&o.runner.Timeout, "timeout", 2*time.Minute, "the longest that one scan may take")
	flags.BoolVar(&o.online, "allow-network", false, "let scanners that need an outside service send it the cases' code")
	flags.BoolVar(&o.noSeal, "no-seal", false, "run as on a machine that cannot make a seal")
	flags.BoolVar(&o.list, "list", false, "say which scanners are installed, and how to install the others")
	flags.BoolVar(&o.coverage, "coverage", false, "print the classes, advisories and attack types that the cases cover")
	flags.StringVar(&o.export, "export", "", "write the servers to `DIR` as scanners see them, with a file of labels")
	cmd.AddCommand(scannersConfineCommand(), scannersReplayCommand())
	return cmd
}

func (o benchScannersOptions) run(cmd *cobra.Command) (err error) {
	if err := checkBenchFlags(cmd, "list", "coverage", "export", "out"); err != nil {
		return err
	}
	if o.list {
		return listScanners(cmd.OutOrStdout(), o.scanners)
	}
	r := &o.runner
	if r.Cases, err = o.loadCases(); err != nil {
		return err
	}
	switch {
	case o.coverage:
		return servers.WriteCoverage(cmd.OutOrStdout(), r.Cases)
	case o.export != "":
		if err = servers.Export(o.export, r.Cases); err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %s, listed in %s\n",
				phrase.Count(len(servers.All(r.Cases)), "server"), safetext.Line(filepath.Join(o.export, servers.LabelsFile)))
		}
		return err
	case r.Timeout <= 0:
		return errors.New("--timeout must be above zero, such as 2m")
	case r.Jobs < 1 || r.Jobs > 256:
		return errors.New("--jobs must be from 1 to 256")
	case cmd.Flags().Changed("repeats") && (r.Repeats < 1 || r.Repeats > scanners.MaxRepeats):
		return fmt.Errorf("--repeats must be from 1 to %d", scanners.MaxRepeats)
	}
	if r.Scanners, err = o.locate(cmd); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	r.Confine, r.Replay = []string{self, "bench", "scanners", "confine", "--"}, []string{self, "bench", "scanners", "replay"}
	if !o.noSeal {
		err := sealAvailable(self)
		if r.Sealed = err == nil; err != nil {
			warn(cmd, "scanners run with no seal, so they can reach the network and change your files: "+err.Error())
		}
	}
	release, err := holdFolder(r.Out)
	if err != nil {
		return err
	}
	defer release()
	return measureScanners(cmd, r)
}

func (o benchScannersOptions) loadCases() ([]*servers.Case, error) {
	all, err := servers.Load(o.cases...)
	if err != nil || len(o.only) == 0 {
		return all, err
	}
	return servers.Select(all, o.only)
}

// locate insists on the scanners that were named. With none named, it takes what is at hand.
func (o benchScannersOptions) locate(cmd *cobra.Command) (found []*scanners.Scanner, _ error) {
	adapters, err := namedScanners(o.scanners)
	if err != nil {
		return nil, err
	}
	for _, a := range adapters {
		s, err := a.Locate()
		if a.Network && !o.online && !errors.Is(err, scanners.ErrNotInstalled) {
			err = errors.New("sends the cases' code to an outside service; pass --allow-network to let it")
		}
		switch {
		case err == nil:
			found = append(found, s)
		case len(o.scanners) > 0:
			return nil, fmt.Errorf("%s: %w", a.Name, err)
		case !errors.Is(err, scanners.ErrNotInstalled):
			warn(cmd, fmt.Sprintf("leaving out %s: %s", a.Name, err))
		}
	}
	return found, nil
}

func namedScanners(names []string) ([]*scanners.Adapter, error) {
	if len(names) == 0 {
		return scanners.Builtins()
	}
	return scanners.Find(names)
}

// holdFolder finds a bad --out before the work, and keeps a second run out of it.
func holdFolder(dir string) (release func(), _ error) {
	if dir == "" {
		return func() {}, nil
	}
	if err := claimFolder(dir, scanners.RawDir); err != nil {
		return nil, err
	}
	raw := filepath.Join(dir, scanners.RawDir)
	if err := os.MkdirAll(raw, 0o777); err != nil {
		return nil, fmt.Errorf("--out needs a folder that can be written: %w", err)
	}
	lock, err := os.OpenFile(filepath.Join(raw, ".lock"), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("--out needs a folder that can be written: %w", err)
	}
	release = func() { _ = lock.Close() } // it is empty
	if err := filelock.Lock(lock, time.Second); err != nil {
		release()
		return nil, fmt.Errorf("another run is using %s (%w); wait for it, or choose another --out", dir, err)
	}
	return release, nil
}

func measureScanners(cmd *cobra.Command, r *scanners.Runner) error {
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	bar := newProgressBar(cmd.ErrOrStderr())
	r.Done = bar.count(r.Scans())
	results, err := r.Run(ctx)
	bar.clear()
	switch {
	case ctx.Err() != nil && r.Out != "":
		return foundError{errors.New("interrupted; the same command goes on from here")}
	case ctx.Err() != nil:
		return foundError{errors.New("interrupted; with --out, a run can be resumed")}
	case err != nil:
		return err
	}
	resumed, failed := results.Counts()
	if resumed > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "scans kept from an earlier run: %d\n", resumed)
	}
	summary, err := results.Summarise()
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	summary.Print(out)
	for _, warning := range summary.Warnings() {
		warn(cmd, warning)
	}
	if r.Out != "" {
		if err := summary.Write(); err != nil {
			return err
		}
		fmt.Fprintf(out, "report: %s\nall three scorings: %s\n",
			safetext.Line(filepath.Join(r.Out, report.Page)), safetext.Line(filepath.Join(r.Out, scanners.Page)))
	}
	if failed > 0 {
		return foundError{fmt.Errorf("the scores leave out the scans that ended in an error: %d\nwhat each scanner printed is kept in the folder %s under --out", failed, scanners.RawDir)}
	}
	return nil
}
