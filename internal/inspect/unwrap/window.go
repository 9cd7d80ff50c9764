package unwrap

import "unicode/utf8"

const (
	// margin is the plain text kept on each side of a change.
	margin = 160
	// encodedLength is the length of a word that the margin does not count,
	// so that a window takes in the whole of a key or of an encoded run.
	encodedLength = 32
	// splitLength is the size from which a window is cut where that is safe,
	// so that each layer holds little memory.
	splitLength = 48 << 10
	// maxOverlap is the most that the two parts of a cut window may share.
	maxOverlap = splitLength / 4
)

// A window gathers changes that are close together, to be rewritten as one view.
type window struct {
	found   scheme
	start   int // with its margin
	last    int // the end of the last change
	splitAt int
}

// note adds the change at v.Text[start:end] to the window, first flushing the
// window if the change is too far from it.
func (w *walker) note(v *View, win *window, found scheme, start, end int, visit func(*View)) {
	text := v.Text
	switch {
	case win.found == 0:
		win.start = reachLeft(text, start, 0, false)
		win.splitAt = start + splitLength
	case start-win.last > 2*margin:
		right := reachRight(text, win.last, start, false)
		if left := reachLeft(text, start, right, false); left > right {
			w.flush(v, win, right, visit)
			*win = window{start: left, splitAt: start + splitLength}
		}
	case start > win.splitAt:
		left := reachLeft(text, start, max(win.start, start-maxOverlap), true)
		right := reachRight(text, start, min(len(text), left+maxOverlap), true)
		if right-left < maxOverlap {
			w.flush(v, win, right, visit)
			*win = window{start: left}
		}
		win.splitAt = right + splitLength
	}
	if v.depth > 0 {
		w.work -= changeCost
	}
	win.found |= found
	win.last = end
}

// flush rewrites the window, which ends at end, and walks the result.
func (w *walker) flush(v *View, win *window, end int, visit func(*View)) {
	for _, schemes := range [...]scheme{win.found.untangled(), win.found.firstStage()} {
		if schemes != 0 {
			w.showRewritten(v, schemes, win.start, end, visit)
		}
	}
}

func (w *walker) showRewritten(parent *View, schemes scheme, start, end int, visit func(*View)) {
	if end-start > w.work {
		w.unread(parent, parent.offset+start, parent.offset+end)
		return
	}
	v := w.rewrite(parent, schemes, start, end)
	if v == nil {
		return
	}
	if len(v.data) > 0 && w.show(v, 0, len(v.data), visit) {
		w.scan(v, visit)
	}
	v.release()
}

// rewrite opens a layer in which schemes are undone in parent.Text[start:end].
func (w *walker) rewrite(parent *View, schemes scheme, start, end int) *View {
	v := w.open(parent, parent.offset+start, parent.offset+end, end-start)
	if v != nil {
		v.schemes = schemes
		v.data = schemes.appendDecoded(v.data, v.source)
	}
	return v
}

// A gauge measures, a byte at a time and in either direction, how far a
// window has come since it last passed through something encoded.
type gauge struct{ word, hex, plain int }

// How a byte bears on the length of a word or of a run of hex.
const (
	inWord    = 1 << iota // adds to a word
	keepsWord             // does not end one
	inHex                 // adds to a run of hex
	keepsHex              // does not end one
	beyondASCII
)

var gaugeClasses = func() (table [256]uint8) {
	set := func(class uint8, members string) {
		for i := range len(members) {
			table[members[i]] |= class
		}
	}
	set(inWord|keepsWord, upper+lower+decimal+`+/-_=%\&#;`)
	set(keepsWord, "\r\n")
	set(inHex|keepsHex, hexDigits)
	set(keepsHex, hexSeparators+"%&#u") // with what an escaped digit adds
	for b := utf8.RuneSelf; b < len(table); b++ {
		table[b] = keepsWord | keepsHex | beyondASCII
	}
	return table
}()

// done takes the next byte, and reports whether the window can end before it.
// When a window is split, characters beyond ASCII may be disguised digits.
func (g *gauge) done(b byte, splitting bool) bool {
	class := int(gaugeClasses[b])
	if splitting && class&beyondASCII != 0 {
		class |= inWord | inHex
	}
	// Masks stand in for branches, which text makes unpredictable.
	g.word = (g.word + class&inWord) & -(class / keepsWord & 1)
	g.hex = (g.hex + class/inHex&1) & -(class / keepsHex & 1)
	g.plain++
	if (g.word >= encodedLength || g.hex >= encodedLength) && class&(inWord|inHex) != 0 {
		g.plain = 0
	}
	return g.plain > margin && class&inWord == 0 && utf8.RuneStart(b)
}

// reachRight returns the end, up to limit, of a window that holds text[:i].
func reachRight(text []byte, i, limit int, splitting bool) int {
	var g gauge
	for i < limit && !g.done(text[i], splitting) {
		i++
	}
	return i
}

// reachLeft returns the start, down to limit, of a window that holds text[i:].
func reachLeft(text []byte, i, limit int, splitting bool) int {
	var g gauge
	for i > limit {
		if i--; g.done(text[i], splitting) {
			break
		}
	}
	return i
}
