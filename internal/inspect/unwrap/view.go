package unwrap

import "sort"

// A View is the original text, or a decoded or folded part of it.
// It is valid only during the visit.
type View struct {
	Text []byte

	depth  int
	parent *View
	data   []byte // all that this layer decoded to
	offset int    // of Text in data

	source       []byte // what data was decoded from
	sourceOffset int    // of source in parent.data

	// A layer is ROT13, a rewriting, a run of digits, or else a compressed stream.
	rotated  bool
	schemes  scheme
	alphabet *alphabet
	shift    int // bits of the first digit that come before data
	stream   stream

	// Spans are found by reading source again, from the nearest known place.
	marks  []place
	cursor place
}

// A place pairs an offset in a layer's source with the number of bytes, or
// of digits, that came out before it.
type place struct{ in, out int }

// markSpacing is the number of source bytes between remembered places.
const markSpacing = 512

// Depth is the number of layers taken off: 0 for the original.
func (v *View) Depth() int { return v.depth }

// Span returns the bytes of the original that Text[start:end] came from.
// For compressed text, that is the whole stream.
func (v *View) Span(start, end int) (int, int) {
	if start < end {
		return v.origin(v.offset+start, v.offset+end)
	}
	if start == len(v.Text) && start > 0 {
		_, end = v.Span(start-1, start)
		return end, end
	}
	start, _ = v.origin(v.offset+start, v.offset+start+1)
	return start, start
}

// origin maps a non-empty part of data to the original.
func (v *View) origin(start, end int) (int, int) {
	for ; v.depth > 0; v = v.parent {
		start, end = v.inParent(start, end)
	}
	return start, end
}

// inParent maps a non-empty part of data to parent.data.
func (v *View) inParent(start, end int) (int, int) {
	first, last := start, end-1
	switch {
	case v.rotated:
		return v.sourceOffset + start, v.sourceOffset + end
	case v.alphabet != nil:
		first = (8*start + v.shift) / v.alphabet.bits
		last = (8*end + v.shift - 1) / v.alphabet.bits
	case v.schemes == 0:
		return v.sourceOffset, v.sourceOffset + len(v.source)
	}
	start, _ = v.locate(first)
	_, end = v.locate(last)
	return v.sourceOffset + start, v.sourceOffset + end
}

// locate returns the part of source that gave the nth byte or digit.
func (v *View) locate(n int) (start, end int) {
	at := v.cursor
	if at.out > n || n-at.out > markSpacing/8 {
		i := sort.Search(len(v.marks), func(i int) bool { return v.marks[i].out > n })
		if mark := v.marks[i-1]; at.out > n || mark.in > at.in {
			at = mark
		}
	}
	nextMark := v.marks[len(v.marks)-1].in + markSpacing
	for at.in < len(v.source) {
		if at.in >= nextMark {
			v.marks = append(v.marks, at)
			nextMark = at.in + markSpacing
		}
		size, made := 1, 1
		if v.alphabet != nil {
			if !v.alphabet.isDigit(v.source, at.in) {
				made = 0
			}
		} else if starters[v.source[at.in]]&v.schemes != 0 {
			if out, read := v.schemes.decode(v.source[at.in:]); read > 0 {
				size, made = read, int(out.size)
			}
		}
		if at.out+made > n {
			v.cursor = at
			return at.in, at.in + size
		}
		at = place{at.in + size, at.out + made}
		// Characters that were dropped can be many, so leap over them.
		if made == 0 && at.in%markSpacing < size {
			if i := sort.Search(len(v.marks), func(i int) bool { return v.marks[i].out > n }); v.marks[i-1].in > at.in {
				at = v.marks[i-1]
			}
		}
	}
	return len(v.source), len(v.source)
}

// reset makes v an empty layer over source, with room for size bytes.
func (v *View) reset(source []byte, offset, size int) {
	if cap(v.data) < size {
		v.data = make([]byte, 0, size)
	}
	v.data = v.data[:0]
	v.source, v.sourceOffset = source, offset
	v.rotated, v.schemes, v.alphabet, v.shift = false, 0, nil, 0
	v.stream.more = false
	v.marks, v.cursor = append(v.marks[:0], place{}), place{}
}

// release lets go of the caller's text and of large buffers.
func (v *View) release() {
	v.Text, v.source = nil, nil
	v.stream.input.Reset(nil)
	if v.depth == 0 || cap(v.data) > maxKept {
		v.data, v.marks = nil, nil
	}
}
