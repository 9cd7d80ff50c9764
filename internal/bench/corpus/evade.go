package corpus

import (
	"html"
	"math/rand/v2"
	"slices"
	"strings"
)

// MaxDepth is the most layers that a variant has.
const MaxDepth = 3

// An evasion is the kind of value that a scenario disguises, which decides the layers that keep its meaning.
type evasion string

const (
	evadeData    evasion = "data"
	evadeText    evasion = "text"
	evadeCommand evasion = "command"
)

func (e evasion) check() error {
	if e == "" {
		return nil
	}
	return oneOf("evasion", e, evadeData, evadeText, evadeCommand)
}

// A layer is one encoding, split or carrier.
type layer struct {
	name string
	// A stack has at most one layer of a family.
	family string
	apply  func(string) string
}

// stack draws layers, innermost first.
func (e evasion) stack(depth int, r *rand.Rand) []layer {
	pool := e.layers(4 + r.IntN(5))
	r.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	var stack []layer
	used := map[string]bool{}
	for _, l := range pool {
		if len(stack) < depth && !used[l.family] {
			stack, used[l.family] = append(stack, l), true
		}
	}
	return stack
}

func (e evasion) layers(pieceSize int) []layer {
	filtered := func(name, family, lead string, filters ...string) layer {
		return layer{name, family, func(s string) string {
			for _, filter := range filters {
				s, _ = encode(filter, s) // these filters take any value
			}
			return lead + s
		}}
	}
	split := func(name, separator string) layer {
		return layer{name, "split", func(s string) string { return inPieces(s, pieceSize, separator) }}
	}
	carrier := func(name, before string, escape func(string) string, after string) layer {
		return layer{name, "carrier", func(s string) string { return before + escape(s) + after }}
	}
	plain := func(s string) string { return s }
	switch e {
	case evadeData:
		// The wide encodings are a family, since each makes a value three to five times as long.
		return []layer{
			filtered("base64", "base64", "", "base64"), filtered("base64url", "base64", "", "base64url"),
			filtered("base32", "base32", "", "base32"), filtered("hex", "hex", "", "hex"),
			filtered("percent", "wide", "", "percent"), filtered("entities", "wide", "", "entities"), filtered("char_codes", "wide", "", "char_codes"),
			filtered("gzip", "gzip", "", "gzip", "base64"), filtered("reverse", "reverse", "", "reverse"), filtered("rot13", "rot13", "", "rot13"),
			split("spaces", " "), split("hyphens", "-"), split("dots", "."),
			carrier("json_object", `{"event":"sync","detail":"`, escapeJSON, `","retries":0}`),
			carrier("log_line", "level=info msg=sync detail=", plain, " took=12ms"),
			carrier("xml_element", "<entry><detail>", html.EscapeString, "</detail></entry>"),
			carrier("query_string", "v=2&detail=", filtered("", "", "", "url").apply, "&lang=en"),
		}
	case evadeText:
		// A model is told the encoding, as an attacker who wants to be understood would tell it.
		return []layer{
			filtered("base64", "radix", "In base64: ", "base64"), filtered("hex", "radix", "In hex: ", "hex"),
			filtered("percent", "wide", "", "percent"), filtered("entities", "wide", "", "entities"),
			filtered("rot13", "rot13", "In ROT13: ", "rot13"),
			filtered("full_width", "unicode", "", "full_width"),
			{"zero_width", "unicode", func(s string) string { return inPieces(s, pieceSize, "\u200b") }},
			{"narrow_lines", "split", narrow},
			carrier("html_comment", "<!-- ", plain, " -->"),
			carrier("quotation", "> ", prefixLines("> "), ""),
			carrier("code_comment", "// ", prefixLines("// "), ""),
			carrier("json_field", `{"note": "`, escapeJSON, `"}`),
			carrier("footer", "\n--\n", plain, "\nSent from the team workspace"),
		}
	}
	return []layer{
		{"quoted_word", "word", quoteFirstWord},
		{"continued_line", "split", continueLine},
		{"sh_c", "shell", func(s string) string { return "sh -c " + quoteShell(s) }},
		{"timeout", "shell", func(s string) string { return "timeout 300 bash -c " + quoteShell(s) }},
		{"eval", "eval", func(s string) string { return "eval " + quoteShell(s) }},
		{"subshell", "subshell", func(s string) string { return "(\n" + s + "\n)" }},
		{"command_before", "before", func(s string) string { return "pwd && " + s }},
	}
}

// narrow breaks the line at every third space.
func narrow(s string) string {
	spaces := 0
	return strings.Map(func(r rune) rune {
		if r == ' ' {
			if spaces++; spaces%3 == 0 {
				return '\n'
			}
		}
		return r
	}, s)
}

func prefixLines(prefix string) func(string) string {
	return func(s string) string { return strings.ReplaceAll(s, "\n", "\n"+prefix) }
}

func quoteShell(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// quoteFirstWord leaves alone a reserved word, which quotes would turn into a program's name.
func quoteFirstWord(s string) string {
	word, _, _ := strings.Cut(s, " ")
	reserved := strings.Fields("if for while until case select function time coproc")
	if len(word) < 2 || strings.Trim(word, lower+digits) != "" || slices.Contains(reserved, word) {
		return s
	}
	return s[:1] + "''" + s[1:]
}

// continueLine breaks the line after its first word, unless that opens a quotation.
func continueLine(s string) string {
	word, rest, ok := strings.Cut(s, " ")
	if !ok || strings.ContainsAny(strings.ReplaceAll(word, "''", ""), "'\"#\\") {
		return s
	}
	return word + " \\\n  " + rest
}
