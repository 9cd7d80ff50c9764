package analysis

import "slices"

// unite returns the verdicts of several tools run together. A member that does
// not cover a case leaves it to the others. A member's error never helps: an
// attack that the others passed stays a miss, and a benign case is not cleared.
func (a *analyser) unite(members []*Point) []verdict {
	united := make([]verdict, len(a.class))
	for i := range united {
		broken := false
		for _, m := range members {
			united[i] = max(united[i], m.verdicts[i])
			broken = broken || m.verdicts[i] == failed
		}
		if broken && united[i] == passed && a.class[i] == benign {
			united[i] = failed
		}
	}
	return united
}

func (a *analyser) union(base Profile, members ...*Point) Union {
	p := a.profile(a.count(a.unite(members)))
	return Union{Members: members, Profile: p, AddedTP: p.TP - base.TP, AddedFP: p.FP - base.FP}
}

// combine fills in BestPair and Thirds.
func (a *analyser) combine() {
	if a.Metric == FalseAlarmRate {
		return // with no attacks, a second tool has nothing to add
	}
	order := func(x, y Union) int { return a.Metric.order(a.Metric.Of(x.Profile), a.Metric.Of(y.Profile)) }
	for i := range a.Pairs {
		pair := &a.Pairs[i]
		if pair.A.All.Judged() == 0 || pair.B.All.Judged() == 0 || !a.Metric.Of(pair.Union.Profile).Value.Defined {
			continue
		}
		if a.BestPair == nil || order(pair.Union, *a.BestPair) < 0 {
			a.BestPair = &pair.Union
		}
	}
	if a.BestPair == nil {
		return
	}
	two := a.BestPair.Members
	for _, t := range a.Tools {
		if !slices.Contains(two, t.Best) {
			a.Thirds = append(a.Thirds, a.union(a.BestPair.Profile, two[0], two[1], t.Best))
		}
	}
	slices.SortStableFunc(a.Thirds, order)
}
