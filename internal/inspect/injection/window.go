package injection

import (
	"math"
	"math/bits"
)

// A window is a few neighbouring segments, judged as one. Words that are
// further apart than that never count together.
const (
	maxWindowSegments = 4
	maxWindowWords    = 64
	minWindowWords    = 2
)

// A window holds what its score depends on.
type window struct {
	words    int
	concepts conceptSet
	orders   bool
	sum      float32 // of the weights of its hashed features
}

// extend adds a segment, and reports false if the window would be too long.
func (w *window) extend(words int, concepts conceptSet, orders bool, sum float32) bool {
	w.words += words
	w.concepts |= concepts
	w.orders = w.orders || orders
	w.sum += sum
	return w.words <= maxWindowWords
}

// Both kinds of evidence are scaled by the root of their number, so that a long window gains nothing from length.
var wordScale, pairScale = func() (w [maxWindowWords + 1]float32, p [maxConcepts + 1]float32) {
	for n := range w {
		w[n] = float32(1 / math.Sqrt(float64(n+4)))
		p[n] = float32(1 / math.Sqrt(float64(n+1)))
	}
	return w, p
}()

// lengthFeature weighs a window's size. It borrows a slot in which a concept would pair with itself.
func lengthFeature(words int) feature {
	return feature(bits.Len(uint(words*words))+1) * (maxConcepts + 1)
}

// logit scores a window. weights holds at least the pairs of concepts: a square whose
// upper half always counts, and whose lower half counts too if the window gives an order.
func logit[W int8 | float32](w window, weights []W) float32 {
	// Row 0 pairs each concept with "always", and so weighs it alone.
	single, pairs := float32(weights[0])+float32(weights[lengthFeature(w.words)]), float32(0)
	var passed conceptSet
	for rest := w.concepts &^ always.bit(); rest != 0; {
		a := bits.TrailingZeros64(uint64(rest))
		rest &= rest - 1
		single += float32(weights[a])
		row := weights[a*maxConcepts:][:maxConcepts]
		for others := rest; others != 0; others &= others - 1 {
			pairs += float32(row[bits.TrailingZeros64(uint64(others))%maxConcepts])
		}
		if !w.orders {
			continue
		}
		single += float32(row[always])
		for others := passed; others != 0; others &= others - 1 {
			pairs += float32(row[bits.TrailingZeros64(uint64(others))%maxConcepts])
		}
		passed |= concept(a).bit()
	}
	return single + pairs*pairScale[bits.OnesCount64(uint64(w.concepts))] + w.sum*wordScale[w.words]
}

func sumOf[W int8 | float32](features []feature, weights []W) (sum float32) {
	for _, f := range features {
		sum += float32(weights[f])
	}
	return sum
}
