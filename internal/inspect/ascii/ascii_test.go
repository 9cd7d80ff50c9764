package ascii

import (
	"strings"
	"testing"
)

func TestEveryByte(t *testing.T) {
	const digits, lower = "0123456789", "abcdefghijklmnopqrstuvwxyz"
	upper := strings.ToUpper(lower)
	for members, is := range map[string]func(byte) bool{
		digits: IsDigit, upper: IsUpper, lower: IsLower, upper + lower: IsLetter,
		digits + upper + lower: IsAlnum, digits + "abcdefABCDEF": IsHex,
	} {
		for c := range 256 {
			if got := is(byte(c)); got != (strings.IndexByte(members, byte(c)) >= 0) {
				t.Errorf("the class of %s gives %t for %#x", members, got, c)
			}
		}
	}
}
