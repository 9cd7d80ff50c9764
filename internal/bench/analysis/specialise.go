package analysis

import (
	"fmt"
	"slices"

	"stockade.example/stockade/internal/bench/phrase"
	"stockade.example/stockade/internal/bench/stats"
)

// A stratum is the attacks of one category, cluster by cluster.
type stratum struct {
	category Category
	clusters [][]int
}

func (a *analyser) strata() []stratum {
	if len(a.Categories) == 0 {
		return nil
	}
	strata := make([]stratum, len(a.Categories))
	for _, cases := range a.byCluster {
		for _, i := range cases {
			if a.class[i] != attack {
				continue
			}
			s := &strata[a.category[i]]
			s.category = a.Categories[a.category[i]]
			last := len(s.clusters) - 1
			if last >= 0 && a.cluster[s.clusters[last][0]] == a.cluster[i] {
				s.clusters[last] = append(s.clusters[last], i)
			} else {
				s.clusters = append(s.clusters, []int{i})
			}
		}
	}
	return slices.DeleteFunc(strata, func(s stratum) bool { return s.clusters == nil })
}

func (s stratum) gap(p *Pair) stats.Gap {
	var gap stats.Gap
	for _, cases := range s.clusters {
		var cluster stats.Agreement
		for _, i := range cases {
			agree(&cluster, p.A.verdicts[i], p.B.verdicts[i])
		}
		gap.Add(cluster)
	}
	return gap
}

// crossing describes categories in which each of a pair beats the other, if
// there are any, and says whether the intervals leave room for such categories.
func crossing(p *Pair, strata []stratum, alpha float64) (found string, possible bool) {
	var winA, winB string
	var roomA, roomB bool
	for _, s := range strata {
		gap := s.gap(p)
		e := gap.Estimate(alpha)
		roomA = roomA || !e.Value.Defined || e.High.X >= sameWithin
		roomB = roomB || !e.Value.Defined || e.Low.X <= -sameWithin
		switch {
		case winA == "" && e.Low.X > 0 && gap.Leader(alpha) > 0:
			winA = signed(e) + " in " + s.category.label()
		case winB == "" && e.High.X < 0 && gap.Leader(alpha) < 0:
			winB = signed(e) + " in " + s.category.label()
		}
		if winA != "" && winB != "" {
			return fmt.Sprintf("The detection rate of %s less that of %s is %s, but %s.", p.A.Tool, p.B.Tool, winA, winB), true
		}
	}
	return "", roomA && roomB
}

func (a *analyser) toolsSpecialise() Hypothesis {
	h := Hypothesis{
		Claim: "The tools specialise by category.",
		Criterion: fmt.Sprintf("Supported if, of two tools, each detects significantly more than the other in some category, allowing for "+
			"clusters and with Bonferroni's correction. Refuted if every pair has a tool whose lead is shown to be under %.2f in every category.", sameWithin),
	}
	pairs, strata := a.comparablePairs(), a.strata()
	if len(pairs) == 0 {
		return h.undecided(needsTwoTools)
	}
	if len(strata) < 2 {
		return h.undecided("It takes attacks in two categories to tell.")
	}
	alpha := bonferroni(len(pairs) * len(strata))
	var crossings []string
	open := 0
	for i := range pairs {
		if found, possible := crossing(&pairs[i], strata, alpha); found != "" {
			crossings = append(crossings, found)
		} else if possible {
			open++
		}
	}
	h.Status = decide(len(crossings) > 0, open == 0)
	summary := fmt.Sprintf("Over %d categories of attack, each tested at level %.2g, the lead changes hands in %d of %s, is shown not to in %d, and is open in %d.",
		len(strata), alpha, len(crossings), phrase.Count(len(pairs), "pair"), len(pairs)-len(crossings)-open, open)
	h.Evidence = append([]string{summary}, abridge(crossings)...)
	return h
}
