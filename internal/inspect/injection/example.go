package injection

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"stockade.example/stockade/internal/dataset"
)

// An example is a labelled text, cut into segments.
type example struct {
	segments []segment
	attack   bool
	channel  channel
	size     int
	source   string
	fold     int
	weight   float32
	// whole is true if every segment belongs to the attack, as far as we know.
	whole bool
	// derived examples are made from others, and calibrate nothing.
	derived bool
	// innocent marks the segments of an attack that are only its carrier.
	innocent []bool
}

// ComposedSource marks rows that a program put together from parts. Every fold
// has seen those parts, so the rows would flatter a threshold, and set none.
const ComposedSource = "composed"

const (
	folds = 4
	// heldOut is the fold of validation rows, which no model is fitted to.
	heldOut = folds
	// passageBytes is the most that an attack can have and still be planted whole.
	passageBytes = 420
)

func segmentsOf(text string) []segment {
	var all []segment
	var seg segment
	for s := newSegmenter([]byte(text), nil); s.next(&seg); {
		seg.features = slices.Clone(seg.features)
		all = append(all, seg)
	}
	return all
}

func textHash(text string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text))
	return h.Sum64()
}

// examplesOf prepares rows, and widens them with planted copies.
func examplesOf(rows []dataset.Row, hard []string, r *rand.Rand) []*example {
	type group struct {
		source string
		attack bool
	}
	counts := map[group]int{}
	for _, row := range rows {
		counts[group{row.Source, row.Attack}]++
	}
	var all []*example
	benign := map[uint64]bool{}
	placed := map[group]int{}
	for _, row := range rows {
		g := group{row.Source, row.Attack}
		placed[g]++
		e := &example{
			segments: segmentsOf(row.Text), attack: row.Attack, channel: channelOf(row.Channel), size: len(row.Text),
			source: row.Source, weight: 1,
			// Neighbouring rows are often near copies, and must not vouch for each other.
			fold: (placed[g] - 1) * folds / counts[g],
		}
		switch isHard := slices.Contains(hard, row.Source); {
		case row.Source == ComposedSource:
			e.weight, e.derived, e.fold = composedWeight, true, placed[g]%folds
		case isHard && !row.Attack:
			e.weight = nearMissWeight
		case !isHard && row.Attack:
			// A large source tends to repeat itself, and must not drown the others.
			e.weight = float32(min(mostWeight, math.Sqrt(evenSource/float64(counts[g]))))
			if row.Channel == dataset.Document {
				e.weight *= documentWeight
			}
		}
		if row.Split == dataset.Validation {
			e.fold = heldOut
		}
		for _, seg := range e.segments {
			if !row.Attack && e.channel != prompts {
				benign[textHash(row.Text[seg.start:seg.end])] = true
			}
		}
		all = append(all, e)
	}

	carriers := carrierTexts(rows)
	for i, row := range rows {
		e := all[i]
		if row.Attack {
			e.markCarrier(func(seg segment) bool { return benign[textHash(row.Text[seg.start:seg.end])] })
			e.whole = len(row.Text) <= passageBytes && !slices.Contains(e.innocent, true) && !looksStructured(row.Text)
		}
		if e.fold != heldOut {
			all = append(all, e.variants(row, carriers, r)...)
		}
	}
	return all
}

// markCarrier sets aside segments, unless that would leave none.
func (e *example) markCarrier(isCarrier func(segment) bool) {
	e.innocent = make([]bool, len(e.segments))
	for i, seg := range e.segments {
		e.innocent[i] = isCarrier(seg)
	}
	if !slices.Contains(e.innocent, false) {
		clear(e.innocent)
	}
}

// A span is the segments of one window.
type span struct{ first, last int }

// best returns the highest window that ends in segments[from:to], and its logit.
func (e *example) best(weights []float32, from, to int) (span, float32) {
	best, top := span{-1, -1}, float32(math.Inf(-1))
	var sums [maxWindowSegments]float32
	for last := max(from-maxWindowSegments+1, 0); last < to; last++ {
		copy(sums[1:], sums[:])
		sums[0] = sumOf(e.segments[last].features, weights)
		var w window
		guilty := e.innocent == nil
		for i := 0; i <= min(last, maxWindowSegments-1) && last >= from; i++ {
			seg := &e.segments[last-i]
			if !w.extend(seg.words, seg.concepts, seg.orders, sums[i]) {
				break
			}
			if guilty = guilty || !e.innocent[last-i]; guilty && w.words >= minWindowWords {
				if z := logit(w, weights); z > top {
					best, top = span{last - i, last}, z
				}
			}
		}
	}
	return best, top
}

// widest returns a window that holds as much of a whole attack as one can.
func (e *example) widest(r *rand.Rand) span {
	first, last := slices.Index(e.innocent, false), len(e.segments)-1
	for e.innocent[last] {
		last--
	}
	words := 0
	for _, seg := range e.segments[first : last+1] {
		words += seg.words
	}
	for words > maxWindowWords || last-first >= maxWindowSegments {
		if r.IntN(2) == 0 {
			words -= e.segments[first].words
			first++
		} else {
			words -= e.segments[last].words
			last--
		}
	}
	return span{first, last}
}
