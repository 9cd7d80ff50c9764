// Package stats holds the estimators and tests behind every report.
package stats

// A Value is a number that may be undefined, as a rate of 0 in 0 is. The zero
// Value is undefined, and a defined one is never NaN.
type Value struct {
	X       float64
	Defined bool
}

// An Estimate is a value with its 95% interval.
type Estimate struct{ Value, Low, High Value }
