package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

const power = 0.8

// CasesNeeded is how many cases two tools must each meet for a gap between
// their rates to be found four times in five.
func CasesNeeded(gap float64) int { return int(math.Ceil(sampleSize(gap))) }

// Detectable is the smallest gap that n cases find four times in five. It is
// undefined if they are too few for any.
func Detectable(n int) Value {
	if float64(n) < sampleSize(1) {
		return Value{}
	}
	low, high := 0.0, 1.0
	for high-low > 1e-9 {
		if middle := (low + high) / 2; sampleSize(middle) > float64(n) {
			low = middle
		} else {
			high = middle
		}
	}
	return Of(high)
}

// sampleSize is Fleiss' formula for rates either side of a half, where a gap
// is hardest to see. The continuity correction fits it to exact tests.
func sampleSize(gap float64) float64 {
	n := square(critical(Level)+mathext.NormalQuantile(power)*math.Sqrt(1-gap*gap)) / (2 * gap * gap)
	return n / 4 * square(1+math.Sqrt(1+4/(n*gap)))
}
