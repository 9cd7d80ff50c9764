package analysis

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/bench/trial"
)

// DefaultOptions are the choices made for a user who makes none.
var DefaultOptions = Options{LotSize: 10, Accept: 0, Difference: 0.1, Seed: 1}

const (
	maxLotSize    = 1_000_000
	minDifference = 0.001
)

// fewCases is the size below which a table or a category is too small to judge.
const fewCases = 15

// An analyser is an Analysis under way.
type analyser struct {
	*Analysis
	// class, category and cluster give each case's place, for use as an index.
	class             []class
	category, cluster []int
	// byCluster lists the cases of each cluster.
	byCluster [][]int
	// Thousands of small categories share a few distinct sets of counts.
	profiles map[stats.Confusion]Profile
}

// A class is a trial.Truth, packed.
type class uint8

const (
	attack class = iota
	benign
)

// Analyse computes everything that a report shows. The result depends on the
// options and the table's content, but not on the order of its rows.
func Analyse(table *trial.Table, options Options) (*Analysis, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if len(table.Rows) == 0 {
		return nil, errors.New("the table has no trials; add a row for each time that a tool met a case")
	}
	a := &analyser{Analysis: &Analysis{Options: options, Table: table}, profiles: map[stats.Confusion]Profile{}}
	a.indexCases()
	a.measureTools()
	a.comparePairs()
	a.combine()
	a.measurePower()
	if table.OfGuards() {
		a.scoreGuards()
	}
	a.Ablations = []Ablation{a.withoutLLM(), a.mergedCategories(), a.withoutBenign(), a.strictLabels(), a.clusteredBootstrap()}
	a.Hypotheses = []Hypothesis{a.toolsDiffer(), a.toolsSpecialise(), a.clusteringIsHarmless(), a.secondToolHelps()}
	a.Warnings = a.warnings()
	a.Limits = slices.Concat(a.coverageLimits(), a.Warnings, a.corpusLimits(), a.toolLimits())
	return a.Analysis, nil
}

// Validate says what is wrong with the options, if anything.
func (o Options) Validate() error {
	switch {
	case o.LotSize < 1 || o.LotSize > maxLotSize:
		return fmt.Errorf("the lot size is %d; give one from 1 to %d", o.LotSize, maxLotSize)
	case o.Accept < 0 || o.Accept >= o.LotSize:
		return fmt.Errorf("the acceptance number is %d; give one from 0 to %d, below the lot size", o.Accept, o.LotSize-1)
	case o.Difference >= minDifference && o.Difference <= 1:
		return nil
	}
	return fmt.Errorf("the difference to detect is %g; give one from %g to 1, such as 0.1 for ten points", o.Difference, minDifference)
}

func (a *analyser) indexCases() {
	cases := a.Table.Cases
	categories := map[string]int{}
	for _, c := range cases {
		categories[c.Category] = 0
	}
	for i, name := range slices.Sorted(maps.Keys(categories)) {
		categories[name] = i
		a.Categories = append(a.Categories, Category{Name: name})
	}
	a.class, a.category, a.cluster = make([]class, len(cases)), make([]int, len(cases)), make([]int, len(cases))
	clusters := map[string]int{}
	for i, c := range cases {
		cluster, known := clusters[c.Cluster]
		if !known {
			cluster = len(clusters)
			clusters[c.Cluster] = cluster
			a.byCluster = append(a.byCluster, nil)
		}
		a.byCluster[cluster] = append(a.byCluster[cluster], i)
		a.cluster[i], a.category[i] = cluster, categories[c.Category]
		if c.Truth == trial.Attack {
			a.Attacks++
			a.Categories[a.category[i]].Attacks++
		} else {
			a.class[i] = benign
			a.Benign++
			a.Categories[a.category[i]].Benign++
		}
	}
	a.Clusters = len(clusters)
	if len(a.Categories) == 1 && a.Categories[0].Name == "" {
		a.Categories = nil
	}
}

// clustered reports whether any two cases share an origin.
func (a *analyser) clustered() bool { return a.Clusters < len(a.Table.Cases) }

// fewOrigins reports whether the attacks or the benign cases share clusters
// that are worth under enoughClusters of equal size, by Kish's formula. A plain
// count would let many lone cases hide one cluster that holds all the rest.
func (a *analyser) fewOrigins() bool {
	var squares [2]int
	for _, cases := range a.byCluster {
		var size [2]int
		for _, i := range cases {
			size[a.class[i]]++
		}
		for c, n := range size {
			squares[c] += n * n
		}
	}
	few := func(n, squares int) bool { return squares > n && n*n < enoughClusters*squares }
	return a.Clusters < enoughClusters || few(a.Attacks, squares[attack]) || few(a.Benign, squares[benign])
}

func (a *analyser) measurePower() {
	a.Power = Power{Detection: stats.Detectable(a.Attacks), FalseAlarms: stats.Detectable(a.Benign)}
	gaps := []float64{0.05, 0.1, 0.2, 0.3, a.Options.Difference}
	slices.Sort(gaps)
	for _, gap := range slices.Compact(gaps) {
		a.Power.Needed = append(a.Power.Needed, Needed{gap, stats.CasesNeeded(gap)})
	}
	for i := range a.Categories {
		c := &a.Categories[i]
		c.Detectable = stats.Detectable(c.Attacks)
		c.TooSmall = c.Attacks < fewCases && (c.Attacks > 0 || c.Benign < fewCases)
	}
}
