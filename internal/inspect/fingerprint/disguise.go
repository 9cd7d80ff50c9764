package fingerprint

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"iter"
	"slices"
)

// Disguises returns other readings of a short text: backwards, in ROT13, and
// with each brief run of base64 or hex decoded. General unwrapping passes over
// these, since it cannot tell them from noise; a known value can.
func Disguises(text []byte) iter.Seq[[]byte] {
	const longestText, longestRun = 8 << 10, 32
	return func(yield func([]byte) bool) {
		if len(text) > longestText || len(text) < gramBytes {
			return
		}
		backwards := slices.Clone(text)
		slices.Reverse(backwards)
		var decoded []byte
		inRun := func(r rune) bool { return r < 0x80 && (lower[r] != 0 || r == '+') }
		for run := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !inRun(r) }) {
			if len(run) < shortest || len(run) > longestRun {
				continue
			}
			for _, decode := range []func(dst, src []byte) ([]byte, error){base64.RawStdEncoding.AppendDecode, hex.AppendDecode} {
				if more, err := decode(decoded, run); err == nil && isPrintable(more[len(decoded):]) {
					decoded = append(more, ' ') //nolint:gocritic // more is decoded, extended
				}
			}
		}
		_ = yield(backwards) && yield(bytes.Map(rot13, text)) && yield(decoded)
	}
}

func isPrintable(text []byte) bool {
	return !slices.ContainsFunc(text, func(c byte) bool { return c > '~' || c < ' ' && c != '\n' })
}

func rot13(r rune) rune {
	switch l := r | 0x20; {
	case l >= 'a' && l <= 'm':
		return r + 13
	case l >= 'n' && l <= 'z':
		return r - 13
	}
	return r
}
