package unwrap

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"
	"strconv"
)

// Bounds on respelling, which multiplies the work on a text because nothing shows that it is needed.
const (
	maxRespelled   = 8 << 10  // one view
	respellingWork = 96 << 10 // all the views of a message
	maxRespellings = 3        // on top of each other
)

// A Respeller tries readings that leave no sign in a text: backwards, ROT13,
// decimal character codes, and pieces of one length with a separator between.
// The zero value has the allowance for one message.
type Respeller struct {
	spent int
	seen  map[uint64]bool
}

var respellSeed = maphash.MakeSeed()

// Walk visits every view of text but the text itself, respelled or not, at any
// layer. Their spans are not those of text.
func (r *Respeller) Walk(text []byte, visit func(*View)) {
	if len(text) < minText || len(text) > maxRespelled {
		return
	}
	texts := [][]byte{text}
	for round := 0; len(texts) > 0; round++ {
		var next [][]byte
		for _, t := range texts {
			if r.spent > respellingWork {
				return
			}
			// What a guess leaves unread is no evidence of anything.
			Walk(t, func(v *View) {
				if r.spent += len(v.Text) + viewCost; round > 0 || v.depth > 0 {
					visit(v)
				}
				if round < maxRespellings && len(v.Text) <= maxRespelled && r.spent <= respellingWork {
					next = r.appendRespellings(next, v.Text)
				}
			})
		}
		texts = next
	}
}

func (r *Respeller) appendRespellings(list [][]byte, text []byte) [][]byte {
	try := func(guess []byte) {
		if len(guess) >= minText && r.isNew(guess) {
			list = append(list, guess)
		}
	}
	try(fromCodes(text))
	for _, separator := range []byte(" -.,:_|/\n") {
		try(joinPieces(text, separator))
	}
	if couldHide(text) {
		r.isNew(text) // undoing a guess leads back here
		backwards := slices.Clone(text)
		slices.Reverse(backwards)
		try(backwards)
		try(appendROT13(nil, text))
	}
	return list
}

func (r *Respeller) isNew(text []byte) bool {
	key := maphash.Bytes(respellSeed, text)
	if r.seen[key] {
		return false
	}
	if r.seen == nil {
		r.seen = map[uint64]bool{}
	}
	r.seen[key] = true
	return true
}

// couldHide looks for a stretch as long as a key or an encoding of one, or as a recovery phrase or list of codes.
func couldHide(text []byte) bool {
	const key, phrase = 15, 56
	inKey, inPhrase := 0, 0
	for _, b := range text {
		if inKey++; base64Digits.values[b] >= 62 && b != '%' && b != ',' && b != '&' && b != '#' && b != ';' {
			inKey = 0
		}
		if inPhrase++; (b < 'a' || b > 'z') && (b < '0' || b > '9') && b != ' ' {
			inPhrase = 0
		}
		if inKey >= key || inPhrase >= phrase {
			return true
		}
	}
	return false
}

// joinPieces drops a separator where it comes at a steady beat. It returns nil if it never does.
func joinPieces(text []byte, separator byte) (joined []byte) {
	copied := 0
	for i := 0; i < len(text); i++ {
		next := bytes.IndexByte(text[i:], separator)
		if next < 0 {
			break
		}
		i += next
		period, beats := steadiestBeat(text, i)
		for n := range beats {
			at := i + n*period
			joined, copied = append(joined, text[copied:at]...), at+1
		}
		i = max(i, copied-1)
	}
	if copied == 0 {
		return nil
	}
	return append(joined, text[copied:]...)
}

// steadiestBeat finds how often text[at] comes again at one distance, if that is too often for chance.
func steadiestBeat(text []byte, at int) (period, beats int) {
	const longestPiece = 16
	// Prose has a space every few bytes, and a branch for each distance would mostly be guessed wrong.
	var again uint32
	for p, b := range text[at:min(at+longestPiece+2, len(text))] {
		again |= (uint32(b^text[at]) - 1) >> 31 << (p & 31)
	}
	if again&0b110 == 0b110 {
		return 0, 0 // a rule of dashes has no pieces
	}
	for rest := again &^ 0b11; rest != 0; rest &= rest - 1 {
		p, n := bits.TrailingZeros32(rest), 2
		for at+n*p < len(text) && text[at+n*p] == text[at] {
			n++
		}
		if n <= beats || (n+1)*(p-1) < minText {
			continue
		}
		// Words fall into a short beat by themselves.
		if span := text[at : at+(n-1)*p]; n >= 7 || !isWords(span) && bytes.Count(span, text[at:at+1]) <= n+1 {
			period, beats = p, n
		}
	}
	return period, beats
}

// isWords reports whether text has no digit, and no capital inside a word.
func isWords(text []byte) bool {
	for i, b := range text {
		if b >= '0' && b <= '9' || b >= 'A' && b <= 'Z' && i > 0 && text[i-1] >= 'A' {
			return false
		}
	}
	return true
}

// fromCodes decodes each list of decimal character codes, to a line of its own.
func fromCodes(text []byte) (decoded []byte) {
	listed := 0 // characters in the list being read
	endList := func() {
		if listed < minText {
			decoded = decoded[:len(decoded)-listed]
		} else {
			decoded = append(decoded, '\n')
		}
		listed = 0
	}
	for i := 0; i < len(text); {
		end := i
		for end < len(text) && text[end] >= '0' && text[end] <= '9' {
			end++
		}
		if end == i {
			if b := text[i]; listed > 0 && b != ',' && b != ' ' && b != ';' && b != '\n' && b != '-' && b != '.' {
				endList()
			}
			i++
			continue
		}
		if code, err := strconv.ParseUint(string(text[i:min(end, i+4)]), 10, 7); err == nil && printable[code] {
			decoded, listed = append(decoded, byte(code)), listed+1
		} else {
			endList()
		}
		i = end
	}
	endList()
	return decoded
}
