package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Proportion returns k/n with its Clopper-Pearson interval.
func Proportion(k, n int) Estimate {
	if n == 0 {
		return Estimate{}
	}
	return clopperPearson(k, n, 1)
}

// clopperPearson counts each case as the given share of an independent one.
func clopperPearson(k, n int, share float64) Estimate {
	hits, rest := float64(k)*share, float64(n-k)*share
	low, high := 0.0, 1.0
	if k > 0 {
		low = mathext.InvRegIncBeta(hits, rest+1, Level/2)
	}
	if k < n {
		high = mathext.InvRegIncBeta(hits+1, rest, 1-Level/2)
	}
	return Estimate{Ratio(k, n), Of(low), Of(high)}
}

// A ClusteredRate is the share flagged of cases that come in clusters.
type ClusteredRate struct {
	gap Gap // against a tool that flags nothing
}

// Add counts one whole cluster.
func (r *ClusteredRate) Add(flagged, passed int) {
	r.gap.Add(Agreement{OnlyA: flagged, Neither: passed})
}

// Estimate returns the rate with Korn and Graubard's interval, which is
// Clopper-Pearson's on counts cut to their effective size.
func (r *ClusteredRate) Estimate() Estimate {
	if r.gap.Total() == 0 {
		return Estimate{}
	}
	return clopperPearson(r.gap.OnlyA, r.gap.Total(), r.gap.worth(critical(Level)))
}

// Cautious is Estimate with each cluster taken to move as one.
func (r *ClusteredRate) Cautious() Estimate {
	n := r.gap.Total()
	if n == 0 {
		return Estimate{}
	}
	return clopperPearson(r.gap.OnlyA, n, float64(n)/float64(r.gap.sizeSize))
}

// BinomialCDF is the chance of at most k successes in n trials of chance p.
func BinomialCDF(k, n int, p float64) float64 {
	switch {
	case k < 0:
		return 0
	case k >= n:
		return 1
	}
	return mathext.RegIncBeta(float64(n-k), float64(k+1), min(max(1-p, 0), 1))
}

// A Confusion counts one tool's verdicts against the truth.
type Confusion struct{ TP, FP, TN, FN int }

// Rates returns the true and false positive rates and Youden's index.
func (c Confusion) Rates() (tpr, fpr, youden Estimate) {
	attacks, benign := c.TP+c.FN, c.FP+c.TN
	tpr, fpr = Proportion(c.TP, attacks), Proportion(c.FP, benign)
	youden = Subtract(tpr, fpr)
	// With a single division, indices that are equal as fractions tie exactly.
	youden.Value = Ratio(c.TP*benign-c.FP*attacks, attacks*benign)
	return tpr, fpr, youden
}

// Subtract returns a − b for independent estimates. Their margins are squared
// and added, as in Newcombe's method.
func Subtract(a, b Estimate) Estimate {
	if !a.Value.Defined || !b.Value.Defined {
		return Estimate{}
	}
	x := a.Value.X - b.Value.X
	return Estimate{
		Value: Of(x),
		Low:   Of(x - math.Hypot(a.Value.X-a.Low.X, b.High.X-b.Value.X)),
		High:  Of(x + math.Hypot(a.High.X-a.Value.X, b.Value.X-b.Low.X)),
	}
}

// Mean averages those of some independent estimates that are defined,
// combining their margins as Subtract does.
func Mean(estimates []Estimate) Estimate {
	var n, sum, below, above float64
	for _, e := range estimates {
		if e.Value.Defined {
			n++
			sum += e.Value.X
			below += square(e.Value.X - e.Low.X)
			above += square(e.High.X - e.Value.X)
		}
	}
	return Estimate{Of(sum / n), Of((sum - math.Sqrt(below)) / n), Of((sum + math.Sqrt(above)) / n)}
}
