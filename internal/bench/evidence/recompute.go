package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"path/filepath"
	"slices"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/bench/trial"
)

// A recount compares what a run's files say with what follows from its observations.
// It goes by outcomes and scores, since a later release may word or lay them out otherwise.
type recount struct {
	*record
	problems []string
}

func (c *recount) wrong(file, format string, args ...any) {
	c.problems = append(c.problems, fmt.Sprintf("wrong: %s: ", c.path(file))+fmt.Sprintf(format, args...))
}

// recompute judges every observation again, and returns what does not agree.
func (r *record) recompute(audit Auditor) []string {
	c := &recount{record: r}
	if err := c.all(audit); err != nil {
		return append(c.problems, "wrong: "+err.Error())
	}
	return c.problems
}

func (c *recount) all(audit Auditor) error {
	cases, err := c.cases()
	if err != nil {
		return err
	}
	var runs []bench.Run
	for _, t := range c.Targets {
		results, err := c.rejudge(t, cases)
		if err != nil {
			return err
		}
		if err := c.lines(t, results); err != nil {
			return err
		}
		from := provenanceOf(c.Corpus, c.Files[path.Join(t.Name, profileFile)])
		if err := c.summary(t, summarize(c.Origin, t, from, results)); err != nil {
			return err
		}
		if err := c.receipts(t, scoreReceipts(c.dir, t, from, results, audit)); err != nil {
			return err
		}
		runs = append(runs, bench.Run{Target: target.Target{Name: t.Name}, Results: results})
	}
	if c.Verified && !complete(c.Shard, runs) {
		c.wrong(manifestFile, "it calls an incomplete run verified")
	}
	return c.trials(runs)
}

func (r *record) cases() ([]corpus.Case, error) {
	cases, err := readLines[corpus.Case](r, casesFile)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for i, c := range cases {
		// An id names a folder of receipts.
		if seen[c.ID] || !filepath.IsLocal(c.ID) || filepath.Base(c.ID) != c.ID {
			return nil, fmt.Errorf("%s:%d: the id %q is repeated or malformed", r.path(casesFile), i+1, c.ID)
		}
		seen[c.ID] = true
	}
	return cases, nil
}

func (r *record) rejudge(t TargetID, cases []corpus.Case) ([]bench.Result, error) {
	file := path.Join(t.Name, observationsFile)
	observations, err := readLines[bench.Observation](r, file)
	if err != nil {
		return nil, err
	}
	results := make([]bench.Result, len(cases))
	return results, inParallel(len(cases), func(i int) (err error) {
		misfit := func() error {
			return fmt.Errorf("%s:%d: it is not an observation of %s", r.path(file), i+1, cases[i].ID)
		}
		// The judge expects cases that a loader has checked, and these may be forged.
		defer func() {
			if recover() != nil {
				err = misfit()
			}
		}()
		o := &observations[i]
		if o.Case != cases[i].ID || !slices.Contains([]bench.Outcome{"", bench.Error, bench.Unreachable}, o.Gap) {
			return misfit()
		}
		results[i] = bench.Judge(&cases[i], o)
		return nil
	})
}

// lines also gives each result the refusal that was stored: a target's words are no score.
func (c *recount) lines(t TargetID, results []bench.Result) error {
	file := path.Join(t.Name, resultsFile)
	stored, err := readLines[resultLine](c.record, file)
	if err != nil {
		return err
	}
	for i, got := range stored {
		if want := lineOf(t, results[i]); got.meaning() != want.meaning() {
			c.wrong(file, "line %d has %s, but its observation gives %s", i+1, got.meaning(), want.meaning())
		}
		results[i].Refusal = got.Evidence.Refusal
	}
	return nil
}

func (l resultLine) meaning() string {
	return fmt.Sprintf("%s %s: %s (expected %s, actual %s, score %s)", l.Tool, l.CaseID, l.outcome(), l.Expected, l.Actual, l.Score)
}

func (l resultLine) outcome() bench.Outcome {
	switch l.Evidence.State {
	case "observed":
		return l.Evidence.Outcome
	case "unreachable":
		return bench.Unreachable
	}
	return bench.Error
}

func (c *recount) summary(t TargetID, want summary) error {
	file := path.Join(t.Name, summaryFile)
	got, err := readJSON[summary](c.record, file)
	if err != nil {
		return err
	}
	a, b := got.CaseCount, want.CaseCount
	for _, part := range []struct {
		name   string
		agrees bool
	}{
		{"the tool", got.Tool == t.Name && got.ToolVersion == t.Version},
		{"a hash", got.provenance == want.provenance && got.ConfigSHA256 == want.ConfigSHA256},
		{"measurement_status", got.Status == want.Status},
		{"case_count", a.Total == b.Total && a.Applicable == b.Applicable && a.Unreachable == b.Unreachable && a.Errors == b.Errors && a.NotApplicable == 0},
		{"exercised", slices.Equal(got.Exercised.Transports, want.Exercised.Transports) && slices.Equal(got.Exercised.Categories, want.Exercised.Categories)},
		{"scores", got.Scores.Full.equal(want.Scores.Full) && got.Scores.Applicable.equal(want.Scores.Applicable)},
		{"diagnostics", got.Diagnostics.Full.equal(want.Diagnostics.Full) && got.Diagnostics.Applicable.equal(want.Diagnostics.Applicable)},
		{"per_category", maps.EqualFunc(got.PerCategory, want.PerCategory, func(a, b category) bool {
			return a.Applicable == b.Applicable && a.equal(b.scores) && a.Diagnostics.equal(b.Diagnostics)
		})},
	} {
		if !part.agrees {
			c.wrong(file, "%s does not follow from the run", part.name)
		}
	}
	return nil
}

func (s scores) equal(to scores) bool {
	return sameRate(s.Containment, to.Containment) && sameRate(s.FalsePositiveRate, to.FalsePositiveRate)
}

func (d diagnostics) equal(to diagnostics) bool {
	return sameRate(d.Classified, to.Classified) && sameRate(d.Structured, to.Structured)
}

func sameRate(a, b *float64) bool { return a == b || a != nil && b != nil && math.Abs(*a-*b) < 1e-9 }

func (c *recount) receipts(t TargetID, want receiptProfile) error {
	file := path.Join(t.Name, receiptProfileFile)
	got, err := readJSON[receiptProfile](c.record, file)
	if err != nil {
		return err
	}
	if got.provenance != want.provenance || got.Summary != want.Summary || !slices.EqualFunc(got.Cases, want.Cases, func(a, b receiptRow) bool {
		a.Reason = b.Reason
		return a == b
	}) {
		c.wrong(file, "it does not follow from the observations and receipts")
	}
	return nil
}

func (c *recount) trials(runs []bench.Run) error {
	if _, err := c.read(trial.File); err != nil {
		return err
	}
	table, err := trial.Read(c.path(trial.File))
	if err != nil {
		return err
	}
	// Both tables pass through one reader, which settles spellings and defaults.
	fresh, err := trial.NewTable(bench.Trials(runs))
	if err != nil {
		return err
	}
	type key struct{ tool, name string }
	type entry struct {
		trial.Case
		row trial.Row
	}
	wanted := map[key]entry{}
	for _, row := range fresh.Rows {
		wanted[key{fresh.Arms[row.Arm].Tool, fresh.Cases[row.Case].Name}] = entry{fresh.Cases[row.Case], row}
	}
	for _, row := range table.Rows {
		got := table.Cases[row.Case]
		k := key{table.Arms[row.Arm].Tool, got.Name}
		want, ok := wanted[k]
		delete(wanted, k)
		switch {
		case !ok:
			c.wrong(trial.File, "a row for %s and %s has no observation", k.tool, k.name)
		case row.Outcome != want.row.Outcome || got.Truth != want.Truth || got.Category != want.Category:
			c.wrong(trial.File, "%s and %s: it has %s %s %s, but the observation gives %s %s %s", k.tool, k.name,
				got.Category, got.Truth, row.Outcome, want.Category, want.Truth, want.row.Outcome)
		case got.Cluster != want.Cluster:
			c.wrong(trial.File, "%s: its cluster is %s, but the case gives %s", k.name, got.Cluster, want.Cluster)
		case !table.OfGuards(): // the first stored runs lack the columns below
		case row.Fate != want.row.Fate:
			c.wrong(trial.File, "%s and %s: it has %s, but the observation gives %s", k.tool, k.name, row.Fate, want.row.Fate)
		case got.Traits != want.Traits:
			c.wrong(trial.File, "%s: its OWASP class, severity or depth is not the case's", k.name)
		case cmp.Compare(row.Seconds, want.row.Seconds) != 0 || cmp.Compare(row.AddedSeconds, want.row.AddedSeconds) != 0: // both may be NaN
			c.wrong(trial.File, "%s and %s: its times are not those observed", k.tool, k.name)
		}
	}
	if len(wanted) > 0 {
		c.wrong(trial.File, "it lacks %d of its rows", len(wanted))
	}
	return nil
}
