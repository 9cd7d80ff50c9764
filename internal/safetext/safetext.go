// Package safetext keeps untrusted text from acting as anything but text in
// terminals, Markdown and spreadsheets.
package safetext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line spells out control and invisible characters, so that s can neither
// drive a terminal nor forge a line of output.
func Line(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, n := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && n == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}

// Visible is Line that also spells out the letters, marks and spaces that draw nothing.
func Visible(s string) string {
	const blankBraille = '\u2800'
	var b strings.Builder
	for _, r := range Line(s) {
		if r == blankBraille || r > unicode.MaxASCII && unicode.In(r, unicode.Zs, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Lines is Line for text whose line breaks are wanted.
func Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// Clip shortens s to at most limit bytes and an ellipsis, between characters.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

var markdown = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;",
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`,
	"~", `\~`, "#", `\#`, "$", `\$`,
	// Renderers turn these into links and mentions with no markup at all.
	"://", `\://`, "www.", `www\.`, "@", `\@`,
)

// Markdown makes s literal within a line of Markdown, table cells included.
func Markdown(s string) string {
	return markdown.Replace(Line(s))
}

// Cell stops a spreadsheet from running s as a formula. Use it on text, not
// on numbers, whose minus sign it would also quote.
func Cell(s string) string {
	s = Line(s)
	if rest := strings.TrimLeftFunc(s, unicode.IsSpace); rest != "" && strings.ContainsRune("=+-@", rune(rest[0])) {
		return "'" + s
	}
	return s
}
