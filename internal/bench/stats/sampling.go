package stats

import "math"

// A Plan accepts a lot of Size items when at most Accept are flagged, by a
// tool with the given rates.
type Plan struct {
	Size, Accept int
	TPR, FPR     float64
}

// Accepted is Pa(p), the chance that a lot with flawed share p is accepted.
func (s Plan) Accepted(p float64) float64 {
	return BinomialCDF(s.Accept, s.Size, p*s.TPR+(1-p)*s.FPR)
}

// AOQL returns the peak of p·Pa(p) and where it lies, which is undefined if no
// lot is ever accepted.
func (s Plan) AOQL() (peak float64, at Value) {
	outgoing := func(p float64) float64 { return p * s.Accepted(p) }
	// The curve is log-concave, so it has one peak and a ternary search finds it.
	low, high := 0.0, 1.0
	for high-low > 1e-13 {
		left, right := low+(high-low)/3, high-(high-low)/3
		// Where Pa underflows, the peak lies on the side with fewer flags.
		if l, r := outgoing(left), outgoing(right); l < r || (l == r && s.TPR < s.FPR) {
			low = left
		} else {
			high = right
		}
	}
	if peak = outgoing(high); peak == 0 {
		return 0, Value{}
	}
	return peak, Of(high)
}

// Area is the area under the chance of detection, 1 − Pa(p), for p from 0 to 1.
func (s Plan) Area() float64 {
	if math.Abs(s.TPR-s.FPR) < 1e-8 {
		return 1 - s.Accepted(0.5)
	}
	// The binomial CDF integrates from 0 to q to E[min(X, c+1)] / (n+1), where
	// X counts the successes in n+1 trials.
	integral := func(q float64) float64 {
		n, c := s.Size, s.Accept
		return q*BinomialCDF(c-1, n, q) + float64(c+1)/float64(n+1)*(1-BinomialCDF(c, n+1, q))
	}
	return min(max(1-(integral(s.TPR)-integral(s.FPR))/(s.TPR-s.FPR), 0), 1)
}
