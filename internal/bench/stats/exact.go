package stats

// Fisher returns the sample odds ratio and the two-sided p of Fisher's exact
// test on the table [[a, b], [c, d]]. Both are undefined if a row is empty.
func Fisher(a, b, c, d int) (odds, p Value) {
	if a+b == 0 || c+d == 0 {
		return Value{}, Value{}
	}
	law := hypergeometric{first: a + b, second: c + d, drawn: a + c}
	var observed, total, tail float64
	for k, weight := range law.weights {
		total += weight
		if k == a {
			observed = weight
		}
	}
	for _, weight := range law.weights {
		// The slack keeps rounding from parting tables that are equally likely.
		if weight <= observed*(1+1e-10) {
			tail += weight
		}
	}
	return Of(float64(a*d) / float64(b*c)), Of(tail / total)
}

// hypergeometric is the law of a 2×2 table's first cell, given the sums of its
// two rows and of its first column.
type hypergeometric struct{ first, second, drawn int }

// weights yields each value's chance relative to the likeliest. It works
// outward from there and stops short of underflow, so huge tables stay cheap.
func (h hypergeometric) weights(yield func(int, float64) bool) {
	const negligible = 1e-305
	rise := func(k int) float64 { // P(k+1) / P(k)
		return float64((h.first-k)*(h.drawn-k)) / float64((k+1)*(h.second-h.drawn+k+1))
	}
	mode := (h.drawn + 1) * (h.first + 1) / (h.first + h.second + 2)
	for k, w := mode, 1.0; w > negligible; k, w = k+1, w*rise(k) {
		if !yield(k, w) {
			return
		}
	}
	for k, w := mode-1, 1.0; k >= max(0, h.drawn-h.second); k-- {
		if w /= rise(k); w <= negligible || !yield(k, w) {
			return
		}
	}
}

// An Agreement counts the cases that two tools both judged, by who flagged them.
type Agreement struct{ Both, OnlyA, OnlyB, Neither int }

// Total is the number of cases.
func (g Agreement) Total() int { return g.Both + g.OnlyA + g.OnlyB + g.Neither }

// Plus pools two sets of cases.
func (g Agreement) Plus(h Agreement) Agreement {
	return Agreement{g.Both + h.Both, g.OnlyA + h.OnlyA, g.OnlyB + h.OnlyB, g.Neither + h.Neither}
}

// McNemar returns the smaller discordant count and the two-sided p of
// McNemar's exact test.
func (g Agreement) McNemar() (smaller, p Value) {
	if g.Total() == 0 {
		return Value{}, Value{}
	}
	k := min(g.OnlyA, g.OnlyB)
	return Of(float64(k)), Of(min(1, 2*BinomialCDF(k, g.OnlyA+g.OnlyB, 0.5)))
}

// Kappa is Cohen's. It is undefined if every verdict is the same.
func (g Agreement) Kappa() Value {
	return Ratio(2*(g.Both*g.Neither-g.OnlyA*g.OnlyB),
		(g.Both+g.OnlyA)*(g.OnlyA+g.Neither)+(g.Both+g.OnlyB)*(g.OnlyB+g.Neither))
}

// Jaccard is the share of the cases flagged by either that both flagged.
func (g Agreement) Jaccard() Value { return Ratio(g.Both, g.Both+g.OnlyA+g.OnlyB) }

// Fleiss returns Fleiss' kappa for len(cases)−1 tools, where cases[k] counts
// the cases that k of them flagged. It is undefined if every verdict is the same.
func Fleiss(cases []int) Value {
	tools := len(cases) - 1
	var verdicts, flags, disagreements int
	for k, n := range cases {
		verdicts += n * tools
		flags += n * k
		disagreements += n * k * (tools - k)
	}
	if tools < 2 || flags == 0 || flags == verdicts {
		return Value{}
	}
	expected := float64(tools-1) * float64(flags) * float64(verdicts-flags) / float64(verdicts)
	return Of(1 - float64(disagreements)/expected)
}
