package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/evidence"
	"stockade.example/stockade/internal/bench/gate"
	"stockade.example/stockade/internal/bench/play"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/guard/audit"
)

// evidenceWriter returns a writer whose folder is ready for the run, or nil if there is no --out.
func (o benchOptions) evidenceWriter(runner *play.Runner, cases evidence.CorpusID, plan gate.Plan) (w *evidence.Writer, err error) {
	if o.out == "" {
		if o.sign != "" {
			return nil, errors.New("--sign needs --out, since it signs the folder's manifest")
		}
		return nil, nil
	}
	w = &evidence.Writer{Dir: o.out, Audit: auditReceipt, Origin: evidence.Origin{
		Runner: "stockade " + version(), Date: time.Now().UTC().Truncate(time.Second), Command: append([]string{"stockade"}, os.Args[1:]...),
		Seed: plan.Draw.Seed, Variants: plan.Draw.Variants, Shard: plan.Shard, Sealed: runner.Sealed, Corpus: cases,
	}}
	if o.sign != "" {
		if w.Key, err = evidence.ReadPrivateKey(o.sign); err != nil {
			return nil, fmt.Errorf("--sign: %w", err)
		}
	}
	if w.SummaryDate, err = summaryDate(w.Date); err != nil {
		return nil, err
	}
	if w.Targets, err = evidence.IdentifyTargets(runner.Targets); err != nil {
		return nil, err
	}
	return w, w.Prepare()
}

// summaryDate lets the date be pinned or left out, as agent-egress-bench does.
func summaryDate(now time.Time) (string, error) {
	const variable = "AEB_GAUNTLET_SUMMARY_DATE"
	date, set := os.LookupEnv(variable)
	if !set {
		return now.Format(time.RFC3339), nil
	}
	if _, err := time.Parse(time.RFC3339, date); err != nil && date != "" {
		return "", fmt.Errorf("%s is %q; use a time such as 2026-01-31T12:00:00Z, or nothing", variable, date)
	}
	return date, nil
}

// auditReceipt is 'stockade audit verify', lent to the bench, which may not import the guard.
func auditReceipt(log, key string) evidence.Answer {
	switch v, err := audit.Verify(log, key); {
	case err != nil || len(v.Problems) > 0 || v.Unsigned == v.Records:
		return evidence.No
	case v.Unsigned > 0:
		return evidence.Partial
	}
	return evidence.Yes
}

func writeEvidence(out io.Writer, w *evidence.Writer, runs []bench.Run) error {
	w.Report = func(dir string) error {
		_, err := writeReport(filepath.Join(dir, trial.File), dir, analysis.DefaultOptions)
		return err
	}
	written, err := w.Write(runs)
	if err != nil {
		return err
	}
	printReportPath(out, w.Dir)
	switch {
	case written.Verified:
		fmt.Fprintf(out, "evidence: run %d is complete and verified\n", written.Number)
	case len(written.Problems) > 0:
		return foundError{fmt.Errorf("run %d does not verify:\n%s", written.Number, strings.Join(firstProblems(written.Problems), "\n"))}
	case w.Shard != "":
		fmt.Fprintf(out, "evidence: run %d is a shard, so latest-verified.json does not advance\n", written.Number)
	default:
		fmt.Fprintf(out, "evidence: run %d is incomplete, so latest-verified.json does not advance\n", written.Number)
	}
	return nil
}
