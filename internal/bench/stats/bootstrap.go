package stats

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

const replicates = 2000

// Bootstrap returns the bounds of a 95% interval for a statistic of the two
// rates. units counts the clusters that gave each pattern of verdicts.
//
// It is Rubin's Bayesian bootstrap: each cluster gets an exponential weight, so
// k alike share one gamma weight and the cost follows the number of patterns.
// No replicate loses a whole class. Half a case is added to each cell, as in
// Jeffreys' interval, so that a perfect sample does not give a single point.
func Bootstrap(units map[Confusion]int, seed uint64, statistic func(tpr, fpr float64) float64) (low, high Value) {
	patterns := slices.SortedFunc(maps.Keys(units), func(a, b Confusion) int {
		return cmp.Or(a.TP-b.TP, a.FP-b.FP, a.TN-b.TN, a.FN-b.FN)
	})
	counts := make([]int, len(patterns))
	for i, p := range patterns {
		counts[i] = units[p]
	}
	random := rand.New(rand.NewPCG(seed, 0))
	half := func() float64 { return square(random.NormFloat64()) / 2 } // a gamma variate of shape ½
	results := make([]float64, replicates)
	for r := range results {
		tp, fp, tn, fn := half(), half(), half(), half()
		for i, p := range patterns {
			weight := gamma(random, counts[i])
			tp += weight * float64(p.TP)
			fp += weight * float64(p.FP)
			tn += weight * float64(p.TN)
			fn += weight * float64(p.FN)
		}
		results[r] = statistic(tp/(tp+fn), fp/(fp+tn))
	}
	slices.Sort(results)
	const tail = int(replicates * Level / 2)
	return Of(results[tail-1]), Of(results[replicates-tail])
}

// gamma draws the sum of k exponential variates, by Marsaglia and Tsang's method.
func gamma(random *rand.Rand, k int) float64 {
	if k == 1 {
		return random.ExpFloat64()
	}
	d := float64(k) - 1.0/3
	c := 1 / math.Sqrt(9*d)
	for {
		x := random.NormFloat64()
		v := 1 + c*x
		if v <= 0 {
			continue
		}
		v *= v * v
		if u := random.Float64(); u < 1-0.0331*square(x*x) || math.Log(u) < x*x/2+d*(1-v+math.Log(v)) {
			return d * v
		}
	}
}
