package fingerprint

import (
	"iter"
	"slices"
)

// What one Index can hold, in about 20 MB. The passages are those of about 5 MB of prose.
const (
	MaxValues   = 1 << 14
	MaxGrams    = 3 << 18 // in all its values
	MaxPassages = 1 << 19
	// maxPlaces bounds the work that a common gram causes. A value is still found by its others.
	maxPlaces = 8
)

// A Source is the caller's number for where some text came from.
type Source int32

// A ValueID names a value in every Index that has it.
type ValueID uint64

func (v Value) id() ValueID {
	id := ValueID(len(v.Grams))
	for _, g := range v.Grams {
		id = (id ^ ValueID(g)) * 0x9e3779b97f4a7c15
		id ^= id >> 29
	}
	return id
}

type known struct {
	Value
	id     ValueID
	source Source
	// sent has a bit for each character that has gone out in pieces.
	sent [maxValueBytes / 64]uint64
}

// An Index holds fingerprints, and finds their text again. It is not safe for concurrent change.
type Index struct {
	hasher Hasher

	values []*known
	byID   map[ValueID]*known
	grams  int
	places table // of a value's number times maxValueBytes, plus a position in it

	passages  []Passage
	sources   []Source // of each passage
	byPassage table
}

// NewIndex returns an empty Index.
func NewIndex(h Hasher) *Index { return &Index{hasher: h, byID: map[ValueID]*known{}} }

// Empty reports whether there is nothing to find.
func (x *Index) Empty() bool { return len(x.values)+len(x.passages) == 0 }

// Unknown returns the part of what l learned that is new and that there is room
// for. It reports whether all fitted, but for tokens that passages also cover.
func (x *Index) Unknown(l *Learner) (fresh Prints, fitted bool) {
	used, taken := load{len(x.values), x.grams}, map[ValueID]bool{}
	take := func(values []Value, limit load) (all bool) {
		for _, v := range values {
			if id := v.id(); x.byID[id] == nil && !taken[id] {
				if !used.add(v, limit) {
					return false
				}
				fresh.Values, taken[id] = append(fresh.Values, v), true
			}
		}
		return true
	}
	fitted = take(l.values.all, fullLoad) && !l.values.full && !l.passagesFull
	take(l.tokens.all, tokenLoad)

	fresh.Passages = slices.DeleteFunc(slices.Clone(l.passages), func(p Passage) bool {
		_, ok := x.sourceOf(p)
		return ok
	})
	if room := MaxPassages - len(x.passages); len(fresh.Passages) > room {
		fresh.Passages, fitted = fresh.Passages[:max(room, 0)], false
	}
	return fresh, fitted
}

// Add takes in fingerprints. Text that is already known keeps its first source.
//
// Processes that fill a session at once can each take the last of its room, so
// Add goes past the limits. It reports false if it has twice as much, and drops some.
func (x *Index) Add(p Prints, source Source) (all bool) {
	all = true
	for _, v := range p.Values {
		if id := v.id(); x.byID[id] == nil {
			if all = len(x.values) < 2*MaxValues; !all {
				break
			}
			x.addValue(&known{Value: v, id: id, source: source})
		}
	}
	for _, passage := range p.Passages {
		if _, ok := x.sourceOf(passage); !ok {
			if len(x.passages) >= 2*MaxPassages {
				return false
			}
			x.addPassage(passage, source)
		}
	}
	return all
}

func (x *Index) addValue(k *known) {
	x.values, x.byID[k.id], x.grams = append(x.values, k), k, x.grams+len(k.Grams)
	first := len(x.values) - 1
	if x.places.reserve(len(k.Grams)) {
		first = 0
	}
	for n := first; n < len(x.values); n++ {
		for at := range x.values[n].Grams {
			if key, ok := x.values[n].key(at); ok && !x.isCrowded(key) {
				x.places.add(uint32(key), uint32(n*maxValueBytes+at))
			}
		}
	}
}

// key returns what a position in the value is looked up by, if anything.
func (k *known) key(at int) (Gram, bool) {
	// Four letters of a word are everywhere, and no piece of a long sentence is that short.
	if len(k.Weights) < pieceShare*(gramBytes+pairGap) || total(k.Weights[at:at+gramBytes]) != gramBytes*plainWeight {
		return k.Grams[at], true
	}
	if at+pairGap >= len(k.Grams) {
		return 0, false
	}
	return pair(k.Grams[at], k.Grams[at+pairGap]), true
}

// pair returns the fingerprint of the seven characters that two grams, pairGap apart, cover.
func pair(a, b Gram) Gram { return a*0x9e3779b1 + b }

const pairGap = 3

// placesOf yields the values that are looked up by a key, and the position in each.
func (x *Index) placesOf(key Gram) iter.Seq2[*known, int] {
	return func(yield func(*known, int) bool) {
		for place := range x.places.under(uint32(key)) {
			k, at := x.values[place/maxValueBytes], int(place%maxValueBytes)
			if its, _ := k.key(at); its == key && !yield(k, at) {
				return
			}
		}
	}
}

func (x *Index) isCrowded(key Gram) bool {
	n := 0
	for range x.placesOf(key) {
		n++
	}
	return n >= maxPlaces
}

// The low bits of a rolling hash are weak.
func (p Passage) key() uint32 { return uint32(p >> 32) }

func (x *Index) addPassage(p Passage, source Source) {
	x.passages, x.sources = append(x.passages, p), append(x.sources, source)
	first := len(x.passages) - 1
	if x.byPassage.reserve(1) {
		first = 0
	}
	for n := first; n < len(x.passages); n++ {
		x.byPassage.add(x.passages[n].key(), uint32(n))
	}
}

func (x *Index) sourceOf(p Passage) (Source, bool) {
	for n := range x.byPassage.under(p.key()) {
		if x.passages[n] == p {
			return x.sources[n], true
		}
	}
	return 0, false
}
