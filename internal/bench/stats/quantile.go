package stats

import "math"

// Quantile returns the value below which the share q of sorted values lie,
// interpolating between neighbours as R and NumPy do by default.
func Quantile(sorted []float64, q float64) Value {
	if len(sorted) == 0 {
		return Value{}
	}
	whole, part := math.Modf(q * float64(len(sorted)-1))
	below, above := sorted[int(whole)], sorted[min(int(whole)+1, len(sorted)-1)]
	return Of(below + part*(above-below))
}
