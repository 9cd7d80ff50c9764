package baseline

import (
	"math"
	"slices"
)

const (
	maxIterations = 200
	remembered    = 10   // past steps that estimate the curvature
	tolerance     = 1e-6 // the gradient's length at the end, relative to the start
	enoughDescent = 1e-4 // Armijo's constant
	shortestStep  = 1e-12
)

// objective returns a strictly convex function's value at x, and fills in its gradient.
type objective func(x, gradient []float64) float64

// step is one move, and the change of gradient that it made.
type step struct {
	move, change []float64
	curvature    float64
}

// minimize is L-BFGS from the origin. On a convex function, backtracking is
// all the line search that it needs.
func minimize(f objective, size int, progress func(done int)) []float64 {
	x, gradient := make([]float64, size), make([]float64, size)
	value := f(x, gradient)
	goal := tolerance * magnitude(gradient)
	var history []step
	for i := 0; i < maxIterations && magnitude(gradient) > goal; i++ {
		uphill := newtonStep(gradient, history)
		slope := dot(gradient, uphill)
		next, nextGradient := make([]float64, size), make([]float64, size)
		for length := 1.0; ; length /= 2 {
			if length < shortestStep {
				return x // rounding hides any further descent
			}
			copy(next, x)
			addScaled(next, -length, uphill)
			if v := f(next, nextGradient); v <= value-enoughDescent*length*slope {
				value = v
				break
			}
		}
		s := step{move: difference(next, x), change: difference(nextGradient, gradient)}
		if s.curvature = dot(s.move, s.change); s.curvature > 0 {
			history = append(history[max(0, len(history)+1-remembered):], s)
		}
		x, gradient = next, nextGradient
		progress(i + 1)
	}
	return x
}

// newtonStep multiplies gradient by the estimated inverse Hessian, with the
// two-loop recursion.
func newtonStep(gradient []float64, history []step) []float64 {
	q := slices.Clone(gradient)
	alpha := make([]float64, len(history))
	scale := 1 / magnitude(gradient)
	for i, s := range slices.Backward(history) {
		alpha[i] = dot(s.move, q) / s.curvature
		addScaled(q, -alpha[i], s.change)
	}
	if len(history) > 0 {
		last := history[len(history)-1]
		scale = last.curvature / dot(last.change, last.change)
	}
	for i := range q {
		q[i] *= scale
	}
	for i, s := range history {
		addScaled(q, alpha[i]-dot(s.change, q)/s.curvature, s.move)
	}
	return q
}

func dot(a, b []float64) float64 {
	sum := 0.0
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func magnitude(a []float64) float64 { return math.Sqrt(dot(a, a)) }

func addScaled(to []float64, scale float64, a []float64) {
	for i := range to {
		to[i] += scale * a[i]
	}
}

func difference(a, b []float64) []float64 {
	d := slices.Clone(a)
	addScaled(d, -1, b)
	return d
}
