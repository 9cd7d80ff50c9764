package unwrap

import "unicode/utf8"

// A scheme is a set of the encodings that are undone in place.
type scheme uint16

const (
	percent    scheme = 1 << iota
	backslash         // as in JSON, JavaScript, Python and C
	entity            // as in HTML
	forms             // invisible characters, and other forms of ASCII ones
	letters           // accents, and letters that look like Latin ones
	openEntity        // a numeric entity with no semicolon
	latin1            // a character for each byte

	// These two are no encodings. They note that another scheme hides part of
	// an escape, so that undoing both at once could read some bytes twice.
	tangledBackslash
	tangledPercent

	escapes = percent | backslash | entity
)

// firstStage picks what to undo first. The later stages guess more, and can
// spoil prose in other scripts, so that is shown whole before they run.
func (s scheme) firstStage() scheme {
	for _, stage := range [...]scheme{escapes, forms, letters} {
		if s&stage != 0 {
			return stage
		}
	}
	return s & openEntity
}

// untangled picks what else to undo first, if the order is in doubt: the
// schemes that hide parts of the others.
func (s scheme) untangled() scheme {
	var inner scheme
	if s&tangledBackslash != 0 {
		inner |= s & backslash
	}
	if s&tangledPercent != 0 {
		inner |= s & percent
	}
	if inner == 0 {
		return 0
	}
	return (s &^ inner).firstStage() &^ inner
}

// starters gives the schemes whose sequences can start with each byte.
var starters = func() (table [256]scheme) {
	table['%'], table['\\'], table['&'] = percent, backslash, entity|openEntity
	for b := 0xc2; b <= 0xf4; b++ {
		table[b] = forms | letters | latin1
	}
	return table
}()

// A piece is what one escape or character stands for.
type piece struct {
	packed uint32 // the first byte is the lowest
	size   uint8
}

func bytePiece(b byte) piece { return piece{uint32(b), 1} }

func runePiece(r rune) piece {
	if r < utf8.RuneSelf {
		return bytePiece(byte(r))
	}
	var buffer [utf8.UTFMax]byte
	return pieceOf(utf8.AppendRune(buffer[:0], r))
}

// pieceOf packs up to four bytes.
func pieceOf(text []byte) piece {
	p := piece{size: uint8(len(text))}
	for i, b := range text {
		p.packed |= uint32(b) << (8 * i)
	}
	return p
}

// decode reads the sequence at the start of text, whose first byte is a
// starter of s. It returns the bytes read, or 0 if there is no sequence.
func (s scheme) decode(text []byte) (piece, int) {
	switch text[0] {
	case '%':
		return decodeHexByte(text, 1)
	case '\\':
		return decodeBackslash(text)
	case '&':
		return decodeEntity(text, s&openEntity != 0)
	}
	r, size := utf8.DecodeRune(text)
	if s == latin1 && r <= 0xff {
		return bytePiece(byte(r)), size
	}
	if f := foldingOf(r); f.scheme&s != 0 {
		return f.piece, size
	}
	return piece{}, 0
}

// appendDecoded appends text to dst with one layer of s undone.
func (s scheme) appendDecoded(dst, text []byte) []byte {
	copied := 0
	for i := 0; i < len(text); i++ {
		if starters[text[i]]&s == 0 {
			continue
		}
		out, read := s.decode(text[i:])
		if read == 0 {
			continue
		}
		if copied < i {
			dst = append(dst, text[copied:i]...)
		}
		for range out.size {
			dst = append(dst, byte(out.packed))
			out.packed >>= 8
		}
		copied = i + read
		i = copied - 1
	}
	return append(dst, text[copied:]...)
}
