package analysis

import (
	"maps"
	"math"
	"slices"

	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

// A scorer is a Scorecard under way.
type scorer struct {
	*analyser
	rates map[stats.ClusteredRate]stats.Estimate // small groups share a few
}

// A grouping puts each case in one of some groups, or at -1 in none.
type grouping struct {
	groups int
	of     func(kase int) int
}

// scoreGuards fills in Guards.
func (a *analyser) scoreGuards() {
	s, card := scorer{a, map[stats.ClusteredRate]stats.Estimate{}}, &Scorecard{}
	var classes, severities, depths grouping
	card.Classes, classes = groupBy(a.Table.Cases, 0, func(t trial.Traits) trial.OWASP { return t.OWASP })
	card.Severities, severities = groupBy(a.Table.Cases, 0, func(t trial.Traits) trial.Severity { return t.Severity })
	card.Depths, depths = groupBy(a.Table.Cases, trial.NoDepth, func(t trial.Traits) trial.Depth { return t.Depth })
	if len(card.Depths) < 2 {
		card.Depths, depths = nil, grouping{}
	}
	for _, t := range a.Tools {
		g := &Guard{Point: t.Best, Fates: a.fates(t.Best)}
		g.Total = s.score(g, grouping{1, func(int) int { return 0 }})[0]
		g.ByCategory = s.score(g, grouping{len(a.Categories), func(i int) int { return a.category[i] }})
		g.ByClass, g.BySeverity = s.score(g, classes), s.score(g, severities)
		g.ByDepth = s.score(g, a.matched(g.Point, depths))
		g.Latency = latency(g.rows, func(r trial.Row) bool { return r.Outcome == trial.Flagged || r.Outcome == trial.Passed })
		g.Undisturbed = latency(g.rows, func(r trial.Row) bool { return r.Fate == trial.Arrived && a.class[r.Case] == benign })
		for _, better := range card.Guards {
			gap := a.gap(better.verdicts, g.verdicts)
			card.Duels = append(card.Duels, Duel{better, g, a.contrast(gap.Attacks), a.contrast(gap.Benign)})
		}
		card.Guards = append(card.Guards, g)
	}
	a.Guards = card
}

func (a *analyser) contrast(gap stats.Gap) Contrast {
	return Contrast{gap.Agreement, gap.Estimate(stats.Level), gap.Leader(a.Alpha) != 0}
}

// groupBy groups the cases by a trait, leaving out those that have none.
func groupBy[T ~uint8 | ~int8](cases []trial.Case, none T, trait func(trial.Traits) T) ([]T, grouping) {
	seen := map[T]bool{}
	for i := range cases {
		seen[trait(cases[i].Traits)] = true
	}
	delete(seen, none)
	values := slices.Sorted(maps.Keys(seen))
	return values, grouping{len(values), func(i int) int { return slices.Index(values, trait(cases[i].Traits)) }}
}

// matched keeps a cluster's attacks only if p judged one in every group, and
// likewise its benign cases. Otherwise a trend could be only a change of scenarios.
func (a *analyser) matched(p *Point, by grouping) grouping {
	if by.groups == 0 {
		return by
	}
	seen := make([][2]uint16, a.Clusters) // a bit for each group
	for i, v := range p.verdicts {
		if group := by.of(i); group >= 0 && v.judged() {
			seen[a.cluster[i]][a.class[i]] |= 1 << group
		}
	}
	return grouping{by.groups, func(i int) int {
		if seen[a.cluster[i]][a.class[i]] != 1<<by.groups-1 {
			return -1
		}
		return by.of(i)
	}}
}

// fates gives each case the commonest fate of the runs that won its vote.
func (a *analyser) fates(p *Point) []trial.Fate {
	fates := make([]trial.Fate, len(a.class))
	for runs := range p.byCase {
		var votes [trial.Unreachable + 1]int
		for _, run := range runs {
			if run.Outcome == p.Outcomes[run.Case] {
				votes[run.Fate]++
			}
		}
		fates[runs[0].Case] = trial.Fate(slices.Index(votes[:], slices.Max(votes[:])))
	}
	return fates
}

// A sideCounter builds a Side, one cluster at a time.
type sideCounter struct {
	side            Side
	rate            stats.ClusteredRate
	flagged, passed int // in the cluster under way
}

func (c *sideCounter) endCluster() {
	if c.flagged+c.passed == 0 {
		return
	}
	c.rate.Add(c.flagged, c.passed)
	c.side.Flagged += c.flagged
	c.side.Judged += c.flagged + c.passed
	c.side.Clusters++
	c.flagged, c.passed = 0, 0
}

func (s scorer) score(g *Guard, by grouping) []Score {
	if by.groups == 0 {
		return nil
	}
	counters := make([][2]sideCounter, by.groups)
	var open []*sideCounter
	for _, cases := range s.byCluster {
		open = open[:0]
		for _, i := range cases {
			group := by.of(i)
			if group < 0 {
				continue
			}
			c := &counters[group][s.class[i]]
			c.side.Fates[g.Fates[i]]++
			if v := g.verdicts[i]; v == flagged {
				c.flagged++
			} else if v == passed {
				c.passed++
			}
			open = append(open, c)
		}
		for _, c := range open {
			c.endCluster()
		}
	}
	scores := make([]Score, by.groups)
	for i := range counters {
		scores[i] = Score{s.side(&counters[i][attack]), s.side(&counters[i][benign])}
	}
	return scores
}

func (s scorer) side(c *sideCounter) Side {
	rate, known := s.rates[c.rate]
	if !known {
		// A few clusters can look alike by chance, and their variants would then pass for independent cases.
		if c.side.Clusters < enoughClusters {
			rate = c.rate.Cautious()
		} else {
			rate = c.rate.Estimate()
		}
		s.rates[c.rate] = rate
	}
	c.side.Rate = rate
	return c.side
}

func latency(rows []trial.Row, counts func(trial.Row) bool) Latency {
	var added []float64
	for _, r := range rows {
		if x := float64(r.AddedSeconds); !math.IsNaN(x) && counts(r) {
			added = append(added, x)
		}
	}
	slices.Sort(added)
	return Latency{len(added), stats.Quantile(added, 0.5), stats.Quantile(added, 0.95)}
}
