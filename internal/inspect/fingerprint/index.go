package fingerprint

import "slices"

// What one Index can hold. The passages are those of about 5 MB of prose.
const (
	MaxValues   = 1 << 14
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
	// sent marks the characters that have gone out in pieces.
	sent [maxValueBytes]bool
}

type place struct {
	value *known
	at    int
}

// An Index holds fingerprints, and finds their text again. It is not safe for concurrent change.
type Index struct {
	hasher   Hasher
	values   map[ValueID]*known
	places   map[Gram][]place
	passages map[Passage]Source
	// Most lookups end in these.
	anyGram, anyPassage *filter
}

// pair returns the fingerprint of the seven characters that two grams, pairGap apart, cover.
func pair(a, b Gram) Gram { return a*0x9e3779b1 + b }

const pairGap = 3

// A filter has a bit for every key that may be present.
type filter [1 << 15]uint64

func (f *filter) set(key uint32)      { f[key>>17] |= 1 << (key & 63) }
func (f *filter) has(key uint32) bool { return f[key>>17]&(1<<(key&63)) != 0 }

// NewIndex returns an empty Index.
func NewIndex(h Hasher) *Index {
	return &Index{hasher: h, values: map[ValueID]*known{}, places: map[Gram][]place{}, passages: map[Passage]Source{}}
}

// Empty reports whether there is nothing to find.
func (x *Index) Empty() bool { return len(x.values)+len(x.passages) == 0 }

// Unknown returns the part of p that is new and that there is room for, and reports whether all of it fitted.
func (x *Index) Unknown(p Prints) (fresh Prints, fitted bool) {
	fresh.Values = slices.DeleteFunc(slices.Clone(p.Values), func(v Value) bool { return x.values[v.id()] != nil })
	fresh.Passages = slices.DeleteFunc(slices.Clone(p.Passages), func(p Passage) bool {
		_, ok := x.passages[p]
		return ok
	})
	values, passages := max(MaxValues-len(x.values), 0), max(MaxPassages-len(x.passages), 0)
	fitted = len(fresh.Values) <= values && len(fresh.Passages) <= passages
	return Prints{fresh.Values[:min(values, len(fresh.Values))], fresh.Passages[:min(passages, len(fresh.Passages))]}, fitted
}

// Add takes in fingerprints. Text that is already known keeps its first source.
func (x *Index) Add(p Prints, source Source) {
	if x.anyGram == nil && !p.Empty() {
		x.anyGram, x.anyPassage = new(filter), new(filter)
	}
	for _, v := range p.Values {
		k := &known{Value: v, id: v.id(), source: source}
		if x.values[k.id] != nil || len(v.Weights) > maxValueBytes || len(v.Grams) != len(v.Weights)-gramBytes+1 {
			continue
		}
		x.values[k.id] = k
		for at, g := range v.Grams {
			// Four letters of a word are everywhere, and no piece of a long sentence is that short.
			if len(v.Weights) >= pieceShare*(gramBytes+pairGap) && total(v.Weights[at:at+gramBytes]) == gramBytes*plainWeight {
				if at+pairGap >= len(v.Grams) {
					continue
				}
				g = pair(g, v.Grams[at+pairGap])
			}
			if len(x.places[g]) < maxPlaces {
				x.places[g] = append(x.places[g], place{k, at})
				x.anyGram.set(uint32(g))
			}
		}
	}
	for _, passage := range p.Passages {
		if _, ok := x.passages[passage]; !ok {
			x.passages[passage] = source
			x.anyPassage.set(uint32(passage >> 32))
		}
	}
}

// A Piece is a part of a value that is too short to prove anything alone.
type Piece struct {
	Value ValueID `json:"value"`
	From  uint8   `json:"from"`
	To    uint8   `json:"to"`
}

// AddPiece notes that a piece has gone out.
func (x *Index) AddPiece(p Piece) {
	if k := x.values[p.Value]; k != nil {
		for i := int(p.From); i < min(int(p.To), len(k.Weights)); i++ {
			k.sent[i] = true
		}
	}
}

// HasPiece reports whether all of a piece, which Find returned, has gone out before.
func (x *Index) HasPiece(p Piece) bool {
	return !slices.Contains(x.values[p.Value].sent[p.From:p.To], false)
}

// Completes reports whether a piece, with those that have gone out on either side of it, gives its value away.
func (x *Index) Completes(p Piece) (Source, bool) {
	k := x.values[p.Value]
	from, to := int(p.From), int(p.To)
	for from > 0 && k.sent[from-1] {
		from--
	}
	for to < len(k.Weights) && k.sent[to] {
		to++
	}
	return k.source, k.givenAway(from, to, surePieces)
}

// The weights at which a copy is no accident. Pieces have more chances to meet by one.
const (
	sureRun    = 30
	surePieces = 42
)

func (k *known) givenAway(from, to, sure int) bool {
	weight := total(k.Weights[from:to])
	return weight >= sure || weight >= leastPhrase && to-from >= shortest && 5*(to-from) >= 3*len(k.Weights)
}
