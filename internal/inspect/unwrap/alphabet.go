package unwrap

import "encoding/binary"

const (
	upper   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower   = "abcdefghijklmnopqrstuvwxyz"
	decimal = "0123456789"

	hexDigits     = decimal + "abcdefABCDEF"
	hexSeparators = " \t\r\n:-,;._|\\xX"
)

// An alphabet spells bits as digits.
type alphabet struct {
	values [256]byte // a digit's value, or gap or foreign
	bits   int       // in a digit
	// step is the least distance, in bits, between two of the offsets at
	// which a byte can start when the first digit is not known.
	step int
}

const (
	gap     = 0x80 // may stand between digits
	foreign = 0xff
)

var (
	base64Digits = newAlphabet(6, 2, " \t\r\n", upper+lower+decimal+"+/", upper+lower+decimal+"-_")
	base32Upper  = newAlphabet(5, 1, " \t\r\n", upper+"234567")
	base32Lower  = newAlphabet(5, 1, " \t\r\n", lower+"234567")
	base16Digits = newAlphabet(4, 4, hexSeparators, decimal+"abcdef", decimal+"ABCDEF")
)

func newAlphabet(bits, step int, gaps string, spellings ...string) *alphabet {
	a := &alphabet{bits: bits, step: step}
	for b := range a.values {
		a.values[b] = foreign
	}
	for i := range len(gaps) {
		a.values[gaps[i]] = gap
	}
	for _, digits := range spellings {
		for i := range len(digits) {
			a.values[digits[i]] = byte(i)
		}
	}
	return a
}

// isDigit reports whether run[i] carries bits. The 0 of hex's 0x does not.
func (a *alphabet) isDigit(run []byte, i int) bool {
	if a.bits == 4 && run[i] == '0' && i+1 < len(run) && run[i+1]|0x20 == 'x' {
		return false
	}
	return a.values[run[i]] < gap
}

// pack appends the bits of run's digits to dst, filling the last byte with
// zeros, and returns their number.
func (a *alphabet) pack(dst, run []byte) ([]byte, int) {
	var pending uint64
	count, width := 0, uint(a.bits)&7
	for i := 0; i < len(run); i++ {
		if count >= 32 {
			count -= 32
			dst = binary.BigEndian.AppendUint32(dst, uint32(pending>>(count&63)))
		}
		// Four digits at once, where no x follows to make a 0 part of 0x.
		if next := run[i:]; len(next) > 4 && (width != 4 || next[4]|0x20 != 'x') {
			p, q, r, s := a.values[next[0]], a.values[next[1]], a.values[next[2]], a.values[next[3]]
			if p|q|r|s < gap {
				pending = pending<<(4*width) | ((uint64(p)<<width|uint64(q))<<width|uint64(r))<<width | uint64(s)
				count += 4 * a.bits
				i += 3
				continue
			}
		}
		if a.isDigit(run, i) {
			pending = pending<<width | uint64(a.values[run[i]])
			count += a.bits
		}
	}
	total := 8*len(dst) + count
	for pending <<= 64 - count; count > 0; count -= 8 {
		dst = append(dst, byte(pending>>56))
		pending <<= 8
	}
	return dst, total
}

// shiftLeft drops the first n bits of data, where n is less than 8.
func shiftLeft(data []byte, n int) {
	left, right := uint(n)&7, uint(8-n)&15
	for ; len(data) > 8; data = data[8:] {
		binary.BigEndian.PutUint64(data, binary.BigEndian.Uint64(data)<<left|uint64(data[8])>>right)
	}
	for i := range len(data) - 1 {
		data[i] = data[i]<<left | data[i+1]>>right
	}
	data[len(data)-1] <<= left
}
