package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// A Gap estimates how much more often tool A flags than tool B, on cases that
// both judged. It keeps only sums of integers, so order does not matter.
type Gap struct {
	Agreement
	clusters int
	// These sum, over clusters, products of the size and of the lead, OnlyA − OnlyB.
	leadLead, leadSize, sizeSize int
}

func (g Agreement) lead() int { return g.OnlyA - g.OnlyB }

// Add counts one whole cluster.
func (g *Gap) Add(cluster Agreement) {
	size, lead := cluster.Total(), cluster.lead()
	if size == 0 {
		return
	}
	g.Agreement = g.Plus(cluster)
	g.clusters++
	g.leadLead += lead * lead
	g.leadSize += lead * size
	g.sizeSize += size * size
}

// Estimate returns the gap with its interval at significance level alpha.
func (g *Gap) Estimate(alpha float64) Estimate {
	if g.Total() == 0 {
		return Estimate{}
	}
	z := critical(alpha)
	centre, variance := g.adjusted(z)
	return around(Ratio(g.lead(), g.Total()), centre, z*math.Sqrt(variance), 1)
}

// Leader is 1 if A flags significantly more, −1 if B does, and otherwise 0.
// The interval alone is too bold on a handful of cases, so McNemar's exact test
// must agree, on counts cut to their effective size.
func (g *Gap) Leader(alpha float64) int {
	e := g.Estimate(alpha)
	if e.Low.X <= 0 && e.High.X >= 0 {
		return 0
	}
	share := g.worth(critical(alpha))
	cut := func(n int) int { return int(math.Round(float64(n) * share)) }
	if _, p := (Agreement{OnlyA: cut(g.OnlyA), OnlyB: cut(g.OnlyB)}).McNemar(); !p.Defined || p.X >= alpha {
		return 0
	}
	return int(math.Copysign(1, e.Value.X))
}

// adjusted is Bonett and Price's estimate, which adds one discordant case each
// way so that the variance is never zero.
func (g *Gap) adjusted(z float64) (centre, variance float64) {
	share := g.worth(z)
	n := float64(g.Total())*share + 2
	a, b := (float64(g.OnlyA)*share+1)/n, (float64(g.OnlyB)*share+1)/n
	return a - b, (a + b - square(a-b)) / n
}

// worth is the share of an independent case that each case is worth: the
// inverse of the design effect, lowered for few clusters as Korn and Graubard
// do. Where the data cannot show it, each cluster is taken to move as one.
func (g *Gap) worth(z float64) float64 {
	n := float64(g.Total())
	least := n / float64(g.sizeSize)
	mean := float64(g.lead()) / n
	plain := float64(g.OnlyA+g.OnlyB) - n*square(mean)
	if g.clusters < 2 || plain <= 0 {
		return least
	}
	clustered := float64(g.leadLead) - 2*mean*float64(g.leadSize) + square(mean)*float64(g.sizeSize)
	df := float64(g.clusters - 1)
	effect := max(1, clustered/plain*(df+1)/df)
	student := 1 + (z*z+1)/(4*df) // t over z, to first order
	return max(least, 1/(effect*square(student)))
}

// A YoudenGap estimates A's Youden index less B's, on cases that both judged.
type YoudenGap struct {
	Attacks, Benign Gap
	// These sum, over clusters, an attack term times a benign term.
	leadLead, leadSize, sizeLead, sizeSize int
}

// Add counts one whole cluster.
func (y *YoudenGap) Add(attacks, benign Agreement) {
	y.Attacks.Add(attacks)
	y.Benign.Add(benign)
	y.leadLead += attacks.lead() * benign.lead()
	y.leadSize += attacks.lead() * benign.Total()
	y.sizeLead += attacks.Total() * benign.lead()
	y.sizeSize += attacks.Total() * benign.Total()
}

// Estimate returns the difference with its interval at significance level alpha.
func (y *YoudenGap) Estimate(alpha float64) Estimate {
	attacks, benign := y.Attacks.Total(), y.Benign.Total()
	if attacks == 0 || benign == 0 {
		return Estimate{}
	}
	z := critical(alpha)
	hits, hitVariance := y.Attacks.adjusted(z)
	alarms, alarmVariance := y.Benign.adjusted(z)

	// A cluster that holds both classes ties the two gaps together. That is
	// allowed to widen the interval, but not to narrow it.
	a, b := Ratio(y.Attacks.lead(), attacks).X, Ratio(y.Benign.lead(), benign).X
	covariance := (float64(y.leadLead) - b*float64(y.leadSize) - a*float64(y.sizeLead) + a*b*float64(y.sizeSize)) /
		float64(attacks*benign)
	variance := hitVariance + alarmVariance + max(0, -2*covariance)

	value := Ratio(y.Attacks.lead()*benign-y.Benign.lead()*attacks, attacks*benign)
	return around(value, hits-alarms, z*math.Sqrt(variance), 2)
}

// around returns centre ± margin, stretched to hold the value and cut at ±limit.
func around(value Value, centre, margin, limit float64) Estimate {
	return Estimate{value, Of(max(-limit, min(value.X, centre-margin))), Of(min(limit, max(value.X, centre+margin)))}
}

// critical is the two-sided normal critical value.
func critical(alpha float64) float64 { return -mathext.NormalQuantile(alpha / 2) }
