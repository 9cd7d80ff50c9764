package unwrap

import "bytes"

const (
	base32Length = 26 // digits in minText bytes
	// minIndentedLine is the shortest line taken to go on after spaces.
	minIndentedLine = 32
	// longRun is the length from which a run is too costly to decode again
	// only to give its ends a cleaner edge.
	longRun = 1024
	// packDiscount is how many digits are decoded for the work of visiting one byte.
	packDiscount = 4
)

// base64Run decodes the base64 that starts at v.Text[start], and the base32
// within it, and returns where it ends.
func (w *walker) base64Run(v *View, start int, visit func(*View)) int {
	text := v.Text
	for start < len(text) && base64Digits.values[text[start]] == gap {
		start++
	}
	end, stop, lines := base64Extent(text, start)
	if end-start < base64Length || v.inherited(base64Digits, start, end) {
		return stop
	}
	w.wrappedRun(v, base64Digits, start, end, lines > 1, visit)
	for _, a := range [...]*alphabet{base32Upper, base32Lower} {
		for from, to := a.nextRun(text[:end], start); from < to; from, to = a.nextRun(text[:end], to) {
			w.wrappedRun(v, a, from, to, lines > 1, visit)
		}
	}
	return stop
}

// base64Extent follows digits from start, over line breaks, and over spaces
// after a long line. It returns the end of the digits and of the space after.
func base64Extent(text []byte, start int) (end, stop, lines int) {
	values := &base64Digits.values
	for stop = start; ; {
		line := stop
		for stop < len(text) && values[text[stop]] < gap {
			stop++
		}
		if stop == line {
			return max(end, start), stop, lines
		}
		end = stop
		lines++
		for stop < len(text) && (text[stop] == '\n' || text[stop] == '\r') {
			stop++
		}
		if width := end - line; width >= minIndentedLine && (stop > end || width%4 == 0) {
			for stop < len(text) && values[text[stop]] == gap {
				stop++
			}
		}
	}
}

// nextRun finds the next base32Length or more bytes of a in text, from start.
// It tests from the far end, so that it leaps over most of other text.
func (a *alphabet) nextRun(text []byte, start int) (int, int) {
	for good := start; start+base32Length <= len(text); {
		end := start + base32Length
		i := end
		for i > good && a.values[text[i-1]] != foreign {
			i--
		}
		if i > good {
			start, good = i, end
			continue
		}
		for end < len(text) && a.values[text[end]] != foreign {
			end++
		}
		return start, end
	}
	return 0, 0
}

// hexRun decodes the hex, bare or separated, that starts at v.Text[start],
// and returns where it ends.
func (w *walker) hexRun(v *View, start int, visit func(*View)) int {
	text, values := v.Text, &base16Digits.values
	for start < len(text) && values[text[start]] == gap {
		start++
	}
	stop, digits := start, 0
	for ; stop < len(text) && values[text[stop]] != foreign; stop++ {
		digits += 1 - int(values[text[stop]]/gap)
	}
	if digits < hexLength {
		return stop
	}
	end := stop
	for values[text[end-1]] == gap {
		end--
	}
	// A run of nothing but \x escapes is read with the other escapes.
	run := text[max(start-2, 0):end]
	escaped := len(run) == 2*digits && 4*bytes.Count(run, []byte(`\x`)) == len(run)
	if !escaped && !v.inherited(base16Digits, start, end) {
		w.wrappedRun(v, base16Digits, start, end, true, visit)
	}
	return stop
}

// inherited reports whether the run Text[start:end] of a rewritten view stood
// the same in its parent, where it has been decoded already.
func (v *View) inherited(a *alphabet, start, end int) bool {
	if v.schemes == 0 {
		return false
	}
	from, _ := v.locate(start)
	to := from + end - start
	if to > len(v.source) || !bytes.Equal(v.source[from:to], v.Text[start:end]) {
		return false
	}
	glued := from > 0 && a.values[v.source[from-1]] < gap || to < len(v.source) && a.values[v.source[to]] < gap
	return !glued || end-start >= longRun
}

// wrappedRun decodes v.Text[start:end] as one. Its lines may be unrelated,
// and then joining them glues garbage to a secret. So a line that breaks the
// pattern of widths is also shown alone.
func (w *walker) wrappedRun(v *View, a *alphabet, start, end int, wrapped bool, visit func(*View)) {
	if !w.decodeRun(v, a, start, end, true, visit) || !wrapped {
		return
	}
	width, at := 0, start
	for line := range bytes.SplitSeq(v.Text[start:end], []byte("\n")) {
		if len(line) != width && len(line) < min(end-start, longRun) && len(line)*a.bits >= 8*minText {
			w.decodeRun(v, a, at, at+len(line), false, visit)
		}
		width = len(line)
		at += len(line) + 1
	}
}

// decodeRun tries the digits of parent.Text[start:end] at every alignment, and
// reports whether they held text. If deep, it goes on to the layers beneath.
func (w *walker) decodeRun(parent *View, a *alphabet, start, end int, deep bool, visit func(*View)) (found bool) {
	v := w.open(parent, parent.offset+start, parent.offset+end, (end-start)*a.bits/8+1)
	if v == nil {
		return false
	}
	v.alphabet = a
	w.work -= viewCost + len(v.source)/packDiscount
	packed, bits := a.pack(v.data, v.source)
	for ; v.shift < 8 && bits-v.shift >= 8*minText; v.shift += a.step {
		if v.shift > 0 {
			shiftLeft(packed, a.step)
		}
		v.data = packed[:(bits-v.shift)/8]
		w.work -= len(v.data) / siftDiscount
		found = w.sift(v, deep, visit) || found
	}
	v.release()
	return found
}
