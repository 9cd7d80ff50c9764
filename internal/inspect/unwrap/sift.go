package unwrap

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

const (
	// siftDiscount is how many bytes are sifted for the work of visiting one.
	siftDiscount = 16
	// minBridged is the least text that joins a stretch across a stray byte,
	// such as a NUL between variables or a letter in an 8-bit character set.
	minBridged = 3
)

// sift visits the stretches of v.data that read as text, and reports whether
// there were any. If deep, it walks the layers in them and in the rest.
func (w *walker) sift(v *View, deep bool, visit func(*View)) (found bool) {
	for start, end := nextText(v.data, 0); start < end; start, end = nextText(v.data, end) {
		found = true
		if w.show(v, start, end, visit) && deep {
			w.scan(v, visit)
		}
	}
	if !deep {
		return found
	}
	if v.shift == 0 && len(v.data) > 0 && v.data[0] != zlibMagic && isZlib(v.data) {
		w.inflate(v, 0, visit)
	}
	for _, magic := range [...]byte{gzipMagic[0], zlibMagic} {
		for at := 0; ; at++ {
			i := bytes.IndexByte(v.data[at:], magic)
			if i < 0 {
				break
			}
			at += i
			if !isStream(v.data[at:]) {
				continue
			}
			if w.work < 0 {
				w.unread(v, at, len(v.data))
				break
			}
			w.inflate(v, at, visit)
		}
	}
	return found
}

// nextText finds the next stretch of text in data, from floor. Any minText
// bytes hold a whole word of eight, so only likely words need a closer look.
func nextText(data []byte, floor int) (start, end int) {
	for i := floor; i+8 <= len(data); i += 8 {
		if !likelyText(binary.BigEndian.Uint64(data[i:])) {
			continue
		}
		middle := i + 3
		for middle > i && !utf8.RuneStart(data[middle]) {
			middle--
		}
		end = textEnd(data, middle)
		if end < i+5 {
			continue
		}
		start = textStart(data, floor, middle)
		if end-start < minText {
			continue
		}
		for start > floor {
			before := textStart(data, floor, start-1)
			if start-1-before < minBridged && (before > 0 || start == 1) {
				break
			}
			start = before
		}
		for end < len(data) {
			after := textEnd(data, end+1)
			if after-end-1 < minBridged && (after < len(data) || after == end+1) {
				break
			}
			end = after
		}
		return start, end
	}
	return 0, 0
}

// likelyText reports whether eight bytes could be cut from UTF-8 text: each
// continuation byte is where a leading byte calls for one.
func likelyText(word uint64) bool {
	const tops, lastFive = 0x8080808080808080, 0x0000008080808080
	high := word & tops
	lead2 := high & (word << 1)
	lead3 := lead2 & (word << 2)
	lead4 := lead3 & (word << 3)
	continuation := high &^ lead2
	wanted := lead2>>8 | lead3>>16 | lead4>>24
	return wanted&^continuation|continuation&^wanted&lastFive|lead4&(word<<4) == 0
}

// printable holds the ASCII bytes of text, with the escape of terminal colours.
var printable = func() (table [256]bool) {
	for b := range table {
		table[b] = ' ' <= b && b <= '~' || '\t' <= b && b <= '\r' || b == 0x1b
	}
	return table
}()

// withinText reports whether data[i] starts a character in a stretch of text,
// or in all of a shorter data.
func withinText(data []byte, i int) bool {
	const reach = minText + utf8.UTFMax
	start, end := textStart(data, max(i-reach, 0), i), textEnd(data[:min(i+reach, len(data))], i)
	return end-start >= min(minText, len(data))
}

// textEnd returns the end of the text that starts at data[i].
func textEnd(data []byte, i int) int {
	for i < len(data) {
		if printable[data[i]] {
			i++
			continue
		}
		_, size := utf8.DecodeRune(data[i:])
		if size == 1 {
			break
		}
		i += size
	}
	return i
}

// textStart returns the start, from floor, of the text that ends at data[i].
func textStart(data []byte, floor, i int) int {
	for i > floor {
		if printable[data[i-1]] {
			i--
			continue
		}
		_, size := utf8.DecodeLastRune(data[floor:i])
		if size == 1 {
			break
		}
		i -= size
	}
	return i
}
