package unwrap

import "unicode/utf8"

// The scan matches all its patterns at once by the shift-and method. Each has
// a range of bits in the state, one for each of its bytes, and a bit is set
// while the text read so far ends with the pattern up to that byte.
const (
	base64Length = 22 // digits in minText bytes
	hexLength    = 32

	base64First  uint64 = 1
	base64Last          = base64First << (base64Length - 1)
	hexFirst            = base64Last << 1
	hexLast             = hexFirst << (hexLength - 1)
	percentFirst        = hexLast << 1 // % and two hex digits
	percentLast         = percentFirst << 2
	entityFirst         = percentLast << 1 // & and then # or a letter
	entityLast          = entityFirst << 1
	zlibFirst           = entityLast << 1 // x and a flag byte
	zlibLast            = zlibFirst << 1
	single              = zlibLast << 1 // a backslash, gzip's first byte, or not ASCII

	base64Bits = base64Last<<1 - base64First
	hexBits    = hexLast<<1 - hexFirst
	firstBits  = base64First | hexFirst | percentFirst | entityFirst | zlibFirst | single
	lastBits   = base64Last | hexLast | percentLast | entityLast | zlibLast | single
)

// patterns gives, for each byte, the places in the patterns where it may stand.
var patterns = func() (table [256]uint64) {
	set := func(bits uint64, members string) {
		for i := range len(members) {
			table[members[i]] |= bits
		}
	}
	set(base64Bits, upper+lower+decimal+"+/-_\r\n")
	set(hexBits, hexDigits+hexSeparators)
	set(percentFirst, "%")
	set(percentFirst<<1|percentLast, hexDigits)
	set(entityFirst, "&")
	set(entityLast, upper+lower+"#")
	set(zlibFirst, "x")
	set(zlibLast, "\x01\x5e\x9c\xda\xc2\xc3")
	set(single, "\\\x1f")
	for b := utf8.RuneSelf; b < len(table); b++ {
		table[b] |= single
	}
	return table
}()

// advance reads text from i until a pattern ends, and returns the offset
// after it. Ordinary text spends nearly all its time here.
//
//go:noinline
func advance(text []byte, i int, state uint64) (int, uint64) {
	for ; uint(i) < uint(len(text)); i++ {
		state = (state<<1 | firstBits) & patterns[text[i]]
		if state&lastBits != 0 {
			return i + 1, state
		}
	}
	return i, 0
}

// scan finds what is encoded in v.Text, and walks each layer beneath it.
func (w *walker) scan(v *View, visit func(*View)) {
	var (
		text              = v.Text
		changes           window
		base64End, hexEnd int // of the last run of each kind
		changeEnd         int // of the last escape or character read
	)
	for i, state := advance(text, 0, 0); state != 0; i, state = advance(text, i, state) {
		if state&base64Last != 0 {
			if i > base64End {
				base64End = w.base64Run(v, max(i-base64Length, base64End), visit)
			}
			state &^= base64Bits
		}
		if state&hexLast != 0 {
			if i > hexEnd {
				hexEnd = w.hexRun(v, i-hexLength, visit)
			}
			state &^= hexBits
		}
		if state&zlibLast != 0 {
			w.streamInText(v, i-2, visit)
		}

		at := i - 1
		switch {
		case state&percentLast != 0:
			at = i - 3
		case state&entityLast != 0:
			at = i - 2
		case state&single == 0:
			continue
		case text[at] == gzipMagic[0]:
			w.streamInText(v, at, visit)
			continue
		}
		if at < changeEnd {
			continue
		}
		var found scheme
		if text[at] < utf8.RuneSelf {
			found, changeEnd = escapeAt(text, at)
			if v.depth > 0 && found == 0 && text[at] == '&' && entityLength(text[at:]) > 0 {
				w.work -= lookupCost
			}
		} else {
			found, at, changeEnd = nextDisguise(text, at)
			i, state = changeEnd, 0
			// Binary data is full of characters that it spells by chance.
			if found != 0 && (changes.found&found == 0 || at-changes.last > minText) && !withinText(text, at) {
				continue
			}
		}
		if found != 0 {
			w.note(v, &changes, found|tangleAt(found, text, at), at, changeEnd, visit)
		}
	}
	if changes.found != 0 {
		w.flush(v, &changes, reachRight(text, changes.last, len(text), false), visit)
	}
	if w.prose && !v.underROT13() {
		w.rotatedProse(v, visit)
		w.announcedROT13(v, visit)
	}
}
