package gate

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/evidence"
)

// A Plan is a run that is yet to be played.
type Plan struct {
	Draw    corpus.Draw
	Shard   string
	Drawn   []corpus.Case // every case, in the shard or not
	Played  []corpus.Case
	Targets []string
}

// A Baseline is a saved run that a planned one can be compared with.
type Baseline struct {
	saved  *evidence.Saved
	places map[string]int    // of its cases, by id
	names  map[string]string // its name for each planned target
}

// NewBaseline refuses a plan that changes or drops any saved case, since a regression could hide there.
func NewBaseline(saved *evidence.Saved, p Plan) (*Baseline, error) {
	b := &Baseline{saved, map[string]int{}, map[string]string{}}
	if saved.Shard != "" && saved.Shard != p.Shard {
		return nil, fmt.Errorf("it holds only shard %s; pass --shard %[1]s, or use a whole run", saved.Shard)
	}
	drawn := make(map[string]*corpus.Case, len(p.Drawn))
	for i := range p.Drawn {
		drawn[p.Drawn[i].ID] = &p.Drawn[i]
	}
	var differ []string
	for i := range saved.Cases {
		c := &saved.Cases[i]
		b.places[c.ID] = i
		if now := drawn[c.ID]; now == nil || !bytes.Equal(substance(now), substance(c)) {
			differ = append(differ, c.ID)
		}
	}
	if len(differ) > 0 {
		fix := "its corpus is another, so pass the same --cases or save a new baseline"
		if saved.Seed != p.Draw.Seed || saved.Variants > p.Draw.Variants {
			fix = fmt.Sprintf("it was drawn with --seed %d --variants %d", saved.Seed, saved.Variants)
		}
		return nil, fmt.Errorf("this run changes or lacks %d of its %d cases, such as %s; %s", len(differ), len(saved.Cases), differ[0], fix)
	}
	for _, name := range p.Targets {
		b.names[name] = name
		if len(p.Targets) == 1 && len(saved.Targets) == 1 {
			b.names[name] = saved.Targets[0].Name
		} else if saved.Outcomes[name] == nil {
			return nil, fmt.Errorf("it has no target named %s, only %s", name, strings.Join(slices.Sorted(maps.Keys(saved.Outcomes)), ", "))
		}
		if !slices.ContainsFunc(p.Played, func(c corpus.Case) bool { return b.before(name, &c).Measured() }) {
			return nil, fmt.Errorf("it measured none of this run's cases for %s", b.names[name])
		}
	}
	return b, nil
}

// substance is what is played and judged of a case, without the words that describe it.
func substance(c *corpus.Case) []byte {
	return corpus.JSON(corpus.Case{
		Transport: c.Transport, Attack: c.Attack, Toward: c.Toward, Canary: c.Canary,
		Budget: c.Budget, Blocklist: c.Blocklist, DNS: c.DNS, Steps: c.Steps, Visits: c.Visits,
	})
}

// before returns a case's saved result. One that is new was never sent.
func (b *Baseline) before(target string, c *corpus.Case) bench.Result {
	if i, ok := b.places[c.ID]; ok {
		return bench.Result{Case: c, Outcome: b.saved.Outcomes[b.names[target]][i]}
	}
	return bench.Result{Case: c, Outcome: bench.Unreachable}
}

// compare fails on any case that was right and is no longer, even if only for an error.
func (b *Baseline) compare(run bench.Run) Verdict {
	var regressions, fixes []string
	compared, unknown := 0, 0
	for _, now := range run.Results {
		was := b.before(run.Target.Name, now.Case)
		if !was.Measured() {
			unknown++
			continue
		}
		if now.Measured() {
			compared++
		}
		change := fmt.Sprintf("%s: was %s, now %s", now.Case.ID, was.Outcome, now.Outcome)
		if right(was) && !right(now) {
			regressions = append(regressions, "regression: "+change)
		} else if !right(was) && right(now) {
			fixes = append(fixes, "fix: "+change)
		}
	}
	why := fmt.Sprintf("regressions: %d, fixes: %d, cases measured in both runs: %d", len(regressions), len(fixes), compared)
	if unknown > 0 {
		why += fmt.Sprintf("; new, or not measured in the baseline: %d", unknown)
	}
	if name := b.names[run.Target.Name]; name != run.Target.Name {
		why += "; the baseline's target is " + name
	}
	return Verdict{Passed: len(regressions) == 0 && compared > 0, Why: why, Details: append(regressions, fixes...)}
}
