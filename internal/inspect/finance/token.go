package finance

import (
	"encoding/binary"
	"math/bits"

	"stockade.example/stockade/internal/inspect/ascii"
)

// tokens examines each run of letters and digits that holds a digit. Most text
// has few, and all that we look for here has one, but for the odd base58
// string.
func (s *scanner) tokens() {
	text := s.text
	for i := nextDigit(text, 0); i < len(text); i = nextDigit(text, i) {
		start, end := i, i+1
		for start > 0 && ascii.IsAlnum(text[start-1]) {
			start--
		}
		for end < len(text) && ascii.IsAlnum(text[end]) {
			end++
		}
		switch n := end - start; {
		case n != 4 && n < minCardDigits:
		case start == i && n <= maxCardDigits:
			end = s.card(start, end)
		case start+2 == i && n <= maxIBAN:
			if after := s.iban(start); after > 0 {
				end = after
				break
			}
			fallthrough
		default:
			if n >= minWallet && n <= maxWallet {
				s.wallet(start, end)
			}
		}
		i = end
	}
}

// nextDigit returns the index of the first digit from i on, or len(text).
func nextDigit(text []byte, i int) int {
	const ones = 0x0101010101010101
	for ; i+8 <= len(text); i += 8 {
		// Digits become 0 to 9: the only bytes left without a top bit by adding 118.
		x := binary.LittleEndian.Uint64(text[i:]) ^ '0'*ones
		if digits := ^(x&(0x7f*ones) + 118*ones | x) & (0x80 * ones); digits != 0 {
			return i + bits.TrailingZeros64(digits)/8
		}
	}
	for i < len(text) && !ascii.IsDigit(text[i]) {
		i++
	}
	return i
}

// at returns the byte at i, or 0 outside the text.
func (s *scanner) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

// digitsAt counts the digits that start at i, up to one more than a card has.
func (s *scanner) digitsAt(i int) int {
	n := 0
	for n <= maxCardDigits && ascii.IsDigit(s.at(i+n)) {
		n++
	}
	return n
}

func all(text []byte, is func(byte) bool) bool {
	for _, c := range text {
		if !is(c) {
			return false
		}
	}
	return true
}
