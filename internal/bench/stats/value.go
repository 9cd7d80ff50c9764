// Package stats holds the estimators and tests behind every report.
package stats

import "math"

// A Value is a number that may be undefined, as a rate of 0 in 0 is. The zero
// Value is undefined, and a defined one is never NaN.
type Value struct {
	X       float64
	Defined bool
}

// An Estimate is a value with its 95% interval.
type Estimate struct{ Value, Low, High Value }

// Level is the two-sided significance level of every interval and test.
const Level = 0.05

// Of returns x as a Value, which is undefined if x is NaN.
func Of(x float64) Value {
	if math.IsNaN(x) {
		return Value{}
	}
	return Value{X: x, Defined: true}
}

// Ratio returns k/n, which is undefined if n is zero.
func Ratio(k, n int) Value {
	if n == 0 {
		return Value{}
	}
	return Of(float64(k) / float64(n))
}

// Width is the length of the interval.
func (e Estimate) Width() Value {
	if !e.Low.Defined || !e.High.Defined {
		return Value{}
	}
	return Of(e.High.X - e.Low.X)
}

func square(x float64) float64 { return x * x }
