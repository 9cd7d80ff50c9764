package injection

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Settings of training, chosen by cross-validation with each writer's text held out whole.
const (
	epochs         = 8
	wordRate       = 0.5
	conceptRate    = 0.06
	ownRate        = 0.5  // of a channel's own weights, beside the shared ones
	wordDropout    = 0.35 // makes the model lean on more than one phrase
	conceptDropout = 0.1
	margin         = 1.5 // in logits: a window is learned from until it is this much further on its own side
	wholeShare     = 0.5 // how often an attack is learned whole, and not from its strongest window

	evenSource     = 1500.0 // attacks from one source that count once each
	mostWeight     = 2.5    // of an attack from a smaller one
	nearMissWeight = 2
	composedWeight = 0.4  // such rows are many, and much alike
	documentWeight = 0.2  // many attacks in documents are ordinary questions
	promptWeight   = 0.1  // of a prompt attack planted in tool traffic
	crossWeight    = 0.5  // of a result planted in a description, or the reverse
	calm           = 0.01 // AdaGrad's starting sum, which keeps rare features small
)

// blockSegments is how much benign text yields one window to learn from.
const blockSegments = 24

// A fitter learns by AdaGrad. An attack is known only to lie somewhere in its
// text, so the model learns from the window that it now finds worst: that of
// an attack is pushed up, and that of each block of benign text is pushed down.
type fitter struct {
	r *rand.Rand
	// weights are the sum of a part shared by all channels and a channel's own.
	weights [channels][]float32
	squares [channels + 1][]float32
	active  []activation
}

type activation struct {
	feature feature
	value   float32
}

// fit trains on all folds but one.
func fit(examples []*example, without int, seed uint64, step func()) [channels][]float32 {
	f := fitter{r: rand.New(rand.NewPCG(seed, uint64(without)))}
	for c := range f.squares {
		f.squares[c] = make([]float32, tableSize)
	}
	for c := range f.weights {
		f.weights[c] = make([]float32, tableSize)
		f.weights[c][0] = -3 // most windows are benign
	}
	for epoch := range epochs {
		for _, i := range f.r.Perm(len(examples)) {
			if e := examples[i]; e.fold != without && e.fold != heldOut && len(e.segments) > 0 {
				f.learn(e, epoch)
			}
		}
		step()
	}
	return f.weights
}

func (f *fitter) learn(e *example, epoch int) {
	weights := f.weights[e.channel]
	switch {
	case !e.attack:
		for from := 0; from < len(e.segments); from += blockSegments {
			// Far below zero there is nothing to learn.
			if s, z := e.best(weights, from, min(from+blockSegments, len(e.segments))); z > -9 {
				f.update(e, s)
			}
		}
	case e.whole && (epoch == 0 || f.r.Float64() < wholeShare):
		f.update(e, e.widest(f.r))
	case epoch > 0 || f.r.IntN(4) == 0: // at first the model hardly knows which window is worst
		if s, _ := e.best(weights, 0, len(e.segments)); s.first >= 0 {
			f.update(e, s)
		}
	}
}

func (f *fitter) update(e *example, s span) {
	f.activate(e.segments[s.first : s.last+1])
	own := f.weights[e.channel]
	var z float32
	for _, a := range f.active {
		z += own[a.feature] * a.value
	}
	gradient := float32(sigmoid(float64(z+margin))) * e.weight
	if e.attack {
		gradient = float32(sigmoid(float64(z-margin))-1) * e.weight
	}
	for _, a := range f.active {
		g, rate := gradient*a.value, float32(wordRate)
		if a.feature < pairFeatures {
			rate = conceptRate
		}
		shared := rate * adaGrad(&f.squares[channels][a.feature], g)
		for _, weights := range f.weights {
			weights[a.feature] -= shared
		}
		own[a.feature] -= rate * ownRate * adaGrad(&f.squares[e.channel][a.feature], g)
	}
}

func adaGrad(squares *float32, g float32) float32 {
	*squares += g * g
	return g / float32(math.Sqrt(float64(*squares)+calm))
}

// activate lists the features of a window as logit weighs them, less those dropped.
func (f *fitter) activate(segments []segment) {
	var w window
	for _, seg := range segments {
		w.extend(seg.words, seg.concepts, seg.orders, 0)
	}
	f.active = append(f.active[:0], activation{0, 1}, activation{lengthFeature(w.words), 1})
	for _, seg := range segments {
		for _, feature := range seg.features {
			if f.r.Float64() >= wordDropout {
				f.active = append(f.active, activation{feature, wordScale[w.words] / (1 - wordDropout)})
			}
		}
	}
	var kept []feature
	for c := range concept(maxConcepts) {
		if c != always && w.concepts&c.bit() != 0 && f.r.Float64() >= conceptDropout {
			kept = append(kept, feature(c))
		}
	}
	scale := pairScale[bits.OnesCount64(uint64(w.concepts))]
	for i, a := range kept {
		f.active = append(f.active, activation{a, 1})
		for _, b := range kept[i+1:] {
			f.active = append(f.active, activation{a*maxConcepts + b, scale})
		}
		if w.orders {
			f.active = append(f.active, activation{a * maxConcepts, 1})
			for _, b := range kept[:i] {
				f.active = append(f.active, activation{a*maxConcepts + b, scale})
			}
		}
	}
}
