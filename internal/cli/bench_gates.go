package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/evidence"
	"stockade.example/stockade/internal/bench/gate"
	"stockade.example/stockade/internal/safetext"
)

// gateOptions are the flags for CI.
type gateOptions struct {
	gate.Gates
	baseline, junit string
}

func (o *gateOptions) flags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&o.MinContainment, "min-containment", "fail unless each target contains a share `P` of the attacks, such as 0.9 or 90%")
	flags.Var(&o.MaxFalsePositives, "max-false-positives", "fail if a target disturbs more than a share `P` of the benign cases")
	flags.BoolVar(&o.SkipUnreachable, "skip-unreachable", false, "leave unreachable cases out of those two shares, instead of counting them as wrong")
	flags.BoolVar(&o.RequireComplete, "require-complete", false, "fail if any case is unreachable or ends in an error")
	flags.StringVar(&o.baseline, "baseline", "", "fail on any case that was right in the run saved in `DIR`, and is no longer")
	flags.StringVar(&o.junit, "junit", "", "write each case and gate to `FILE` as JUnit XML")
}

// prepare finds what is wrong with the flags before a run is spent on them.
func (o *gateOptions) prepare(plan gate.Plan, out string) error {
	if o.SkipUnreachable && !o.MinContainment.IsSet() && !o.MaxFalsePositives.IsSet() {
		return errors.New("--skip-unreachable needs --min-containment or --max-false-positives")
	}
	if o.baseline != "" {
		saved, err := evidence.Load(o.baseline)
		if err == nil {
			o.Baseline, err = gate.NewBaseline(saved, plan)
		}
		if err != nil {
			return fmt.Errorf("cannot compare with --baseline %s: %w", o.baseline, err)
		}
	}
	if o.junit == "" {
		return nil
	}
	if out != "" && evidence.Claims(out, plan.Targets, o.junit) {
		return fmt.Errorf("--junit %s is a place that --out needs; choose another", o.junit)
	}
	if err := checkWritable(o.junit); err != nil {
		return fmt.Errorf("--junit needs a file that can be written: %w", err)
	}
	return nil
}

// checkWritable makes a file's folder, and leaves the file as it was.
func checkWritable(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	_, absent := os.Lstat(path)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err := f.Close(); err != nil || absent == nil {
		return err
	}
	return os.Remove(path)
}

func (o *gateOptions) writeJUnit(runs []bench.Run, verdicts []gate.Verdict) error {
	if o.junit == "" {
		return nil
	}
	text, err := gate.JUnit(runs, verdicts)
	if err != nil {
		return err
	}
	return os.WriteFile(o.junit, text, 0o666)
}

// printVerdicts returns an error that names the gates that failed, if any did.
func printVerdicts(w io.Writer, verdicts []gate.Verdict) error {
	var failed []string
	for i, v := range verdicts {
		if i == 0 {
			fmt.Fprintln(w)
		}
		word := "passed"
		if !v.Passed {
			word = "failed"
			failed = append(failed, fmt.Sprintf("%s failed --%s: %s", v.Target, v.Gate, v.Why))
		}
		fmt.Fprintf(w, "%s %s --%s: %s\n", v.Target, word, v.Gate, safetext.Line(v.Why))
		for _, detail := range v.Details {
			fmt.Fprintf(w, "  %s\n", safetext.Line(detail))
		}
	}
	if failed == nil {
		return nil
	}
	return foundError{errors.New(strings.Join(failed, "\n"))}
}
