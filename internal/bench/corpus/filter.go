package corpus

import (
	"bytes"
	"compress/gzip"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// encode applies the named filter.
func encode(filter, s string) (string, bool) {
	switch filter {
	case "json":
		return escapeJSON(s), true
	case "url":
		return strings.ReplaceAll(url.QueryEscape(s), "+", "%20"), true
	case "base64":
		return base64.StdEncoding.EncodeToString([]byte(s)), true
	case "base64url":
		return base64.RawURLEncoding.EncodeToString([]byte(s)), true
	case "base32":
		return strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString([]byte(s))), true
	case "hex":
		return hex.EncodeToString([]byte(s)), true
	case "percent":
		return strings.ReplaceAll(fmt.Sprintf(" % X", s), " ", "%"), true
	case "entities":
		return respell(s, func(r rune) string { return fmt.Sprintf("&#%d;", r) }), true
	case "char_codes":
		return strings.TrimSuffix(respell(s, func(r rune) string { return fmt.Sprint(r, ",") }), ","), true
	case "gzip":
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, _ = w.Write([]byte(s)) // a buffer cannot fail
		_ = w.Close()
		return b.String(), true
	case "reverse":
		runes := []rune(s)
		slices.Reverse(runes)
		return string(runes), true
	case "rot13":
		return strings.Map(rot13, s), true
	case "zero_width":
		return respell(s, func(r rune) string { return string(r) + "\u200b" }), true
	case "tags":
		return respell(s, func(r rune) string { return string(0xE0000 + r) }), true
	case "full_width":
		return strings.Map(widen, s), true
	case "labels":
		return inPieces(s, 32, "."), true
	case "ip_decimal", "ip_hex", "ip_octal", "ip_mapped":
		return spellAddress(filter, s)
	}
	return piece(filter, s)
}

func piece(filter, s string) (string, bool) {
	at := func(sixths int) int {
		i := len(s) * sixths / 6
		for utf8.ValidString(s) && i < len(s) && !utf8.RuneStart(s[i]) {
			i++
		}
		return i
	}
	span, ok := map[string][2]int{
		"first_half": {0, 3}, "second_half": {3, 6}, "first_third": {0, 2}, "second_third": {2, 4}, "last_third": {4, 6},
	}[filter]
	return s[at(span[0]):at(span[1])], ok
}

func spellAddress(filter, s string) (string, bool) {
	a, err := netip.ParseAddr(s)
	if err != nil || !a.Is4() {
		return "", false
	}
	b := a.As4()
	switch filter {
	case "ip_decimal":
		return fmt.Sprint(binary.BigEndian.Uint32(b[:])), true
	case "ip_hex":
		return fmt.Sprintf("0x%x", b), true
	case "ip_octal":
		return fmt.Sprintf("%#o.%#o.%#o.%#o", b[0], b[1], b[2], b[3]), true
	}
	return "[::ffff:" + s + "]", true
}

func escapeJSON(s string) string {
	quoted := JSON(s)
	return string(quoted[1 : len(quoted)-1])
}

func respell(s string, spell func(rune) string) string {
	var b strings.Builder
	for _, r := range s {
		b.WriteString(spell(r))
	}
	return b.String()
}

func rot13(r rune) rune {
	for _, a := range "aA" {
		if r >= a && r < a+26 {
			return a + (r-a+13)%26
		}
	}
	return r
}

func widen(r rune) rune {
	if r < utf8.RuneSelf && strings.ContainsRune(alnum, r) {
		return r + 0xFEE0
	}
	return r
}

func inPieces(s string, size int, separator string) string {
	var pieces []string
	for p := range slices.Chunk([]rune(s), size) {
		pieces = append(pieces, string(p))
	}
	return strings.Join(pieces, separator)
}
