package fingerprint

import "slices"

// maxPieces bounds what one text can add to an Index's memory of pieces.
const maxPieces = 256

// Found is what a text holds of an Index's.
type Found struct {
	// Sources are those of which it holds enough to be sure.
	Sources []Source
	Pieces  []Piece
}

func (f *Found) addSource(s Source) {
	const enough = 64
	if len(f.Sources) < enough && !slices.Contains(f.Sources, s) {
		f.Sources = append(f.Sources, s)
	}
}

// A gap is what stood before a character in the text.
type gap byte

const (
	noGap   gap = iota
	softGap     // a hyphen or the like, as within a UUID, a date or a name
	hardGap
)

// A reading is the characters of a text that are compared. It has one more gap than letters.
type reading struct {
	letters []byte
	gaps    []gap
}

func read(text []byte) reading {
	r := reading{make([]byte, len(text)), make([]gap, len(text)+1)}
	n := 0
	for _, c := range text {
		switch l := lower[c]; {
		case l != 0:
			r.letters[n] = l
			n++
		case r.gaps[n] == noGap && (c == '-' || c == '.'):
			r.gaps[n] = softGap
		default:
			r.gaps[n] = hardGap
		}
	}
	r.gaps[0], r.gaps[n] = hardGap, hardGap
	return reading{r.letters[:n], r.gaps[:n+1]}
}

// Find adds to found whatever text holds of the Index's.
func (x *Index) Find(text []byte, found *Found) {
	// Blocks keep memory small. They overlap by more than any value with its punctuation.
	const block, overlap = 64 << 10, 4 * maxValueBytes
	for start := 0; !x.Empty() && start+gramBytes <= len(text); start += block {
		r := read(text[start:min(start+block+overlap, len(text))])
		if len(x.values) > 0 {
			x.findValues(r, found)
		}
		if len(x.passages) > 0 {
			x.findPassages(r.letters, found)
		}
	}
}

func (x *Index) findPassages(letters []byte, found *Found) {
	var p Passage
	for i := range letters {
		if p = x.hasher.roll(p, letters, i); x.byPassage.mayHave(p.key()) {
			if source, ok := x.sourceOf(p); ok {
				found.addSource(source)
			}
		}
	}
}

func (x *Index) findValues(r reading, found *Found) {
	grams := make([]Gram, max(len(r.letters)-gramBytes+1, 0))
	for i := range grams {
		grams[i] = x.hasher.gram(r.letters[i:])
	}
	// done holds, for a value, where the last long copy of it ended, so that each is read once.
	done := map[*known]int{}
	follow := func(i int, key Gram) {
		for k, from := range x.placesOf(key) {
			shift, to := i-from, from+1
			same := func(at int) bool {
				return at >= 0 && at < len(k.Grams) && at+shift >= 0 && at+shift < len(grams) && k.Grams[at] == grams[at+shift]
			}
			if !same(from) || same(from-1) && i < done[k] {
				continue
			}
			for same(from - 1) {
				from--
			}
			for same(to) {
				to++
			}
			if to-from > 1 {
				done[k] = to + shift
			}
			k.judge(from, to+gramBytes-1, r.gaps, shift, found)
		}
	}
	for i, g := range grams {
		if x.places.mayHave(uint32(g)) {
			follow(i, g)
		}
		if i+pairGap < len(grams) {
			if g = pair(g, grams[i+pairGap]); x.places.mayHave(uint32(g)) {
				follow(i, g)
			}
		}
	}
}

// pieceShare says that a fifth of a value is a piece of it, however plain its words.
const pieceShare = 5

// judge weighs a copy of the value's characters from:to, which lies shift further on in the text.
func (k *known) judge(from, to int, gaps []gap, shift int, found *Found) {
	const unmistakable = 24 // the weight of a piece that counts wherever it stands
	if to-from >= shortest && k.givenAway(from, to, sureRun) {
		found.addSource(k.source)
		return
	}
	// A lesser piece must stand by itself, and not be a part of some other word.
	for total(k.Weights[from:to]) < unmistakable && from < to && (gaps[from+shift] == noGap || gaps[to+shift] == noGap) {
		if gaps[from+shift] == noGap {
			from++
		} else {
			to--
		}
	}
	size, weight := to-from, total(k.Weights[from:to])
	switch {
	case size < gramBytes, len(found.Pieces) >= maxPieces:
	case size < shortest && min(gaps[from+shift], gaps[to+shift]) != hardGap:
	case weight >= 2*size || weight >= 18 || pieceShare*size >= len(k.Weights):
		if p := (Piece{k.id, uint8(from), uint8(to)}); !slices.Contains(found.Pieces, p) {
			found.Pieces = append(found.Pieces, p)
		}
	}
}
