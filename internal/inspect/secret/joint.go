package secret

import "bytes"

var (
	pairGlue  = newCharset(" \t\r\n,\"'")
	spaces    = newCharset(" \t\r\n")
	typeChars = newCharset(alnumList + "&[]")
)

// valueStart steps over what joins the name text[nameStart:nameEnd] to its
// value. Spaced means that nothing but a space or "is" does.
func valueStart(text []byte, nameStart, nameEnd int) (start int, spaced, ok bool) {
	i := nameEnd
	if byteAt(text, i) == '\\' {
		i++
	}
	if quotes[byteAt(text, i)] {
		if i++; byteAt(text, i) == ']' {
			i++
		}
	}
	quoted := i > nameEnd
	i = blanks.skip(text, i, 32)
	switch pair := pairedValue(text, nameEnd); {
	case hasAt(text, i, "=="), hasAt(text, i, "::"):
		return 0, false, false
	case hasAt(text, i, ":="), hasAt(text, i, "=>"):
		i += 2
	case hasAt(text, i, "="):
		i++
	case hasAt(text, i, ":"):
		i = afterColon(text, i+1)
	case hasAt(text, i, ">") && byteAt(text, nameStart-1) == '<': // <password>…</password>
		if i++; !bytes.Contains(text[i:min(len(text), i+judged)], []byte("</")) {
			return 0, false, false
		}
	case pair > 0:
		i = pair
	case hasAt(text, i, ",") && quoted && byteAt(text, nameStart-2) == '(' && upperSnake.all(text[nameStart:nameEnd]): // setenv("NAME", "…")
		if i = blanks.skip(text, i+1, 1); !quotes[byteAt(text, i)] {
			return 0, false, false
		}
	case i > nameEnd && !quoted:
		if spaced = !hasAt(text, nameStart, "--") && !hasAt(text, nameStart, "requirepass"); hasAt(text, i, "is ") {
			i += len("is ")
		}
	default:
		return 0, false, false
	}
	i = blanks.skip(text, i, 32)
	if byteAt(text, i) == '\\' && quotes[byteAt(text, i+1)] {
		i++
	}
	return i, spaced, i+Shortest <= len(text)
}

// pairedValue returns where the value starts if the name that ends at i is
// itself a value, as in {"name": "TOKEN", "value": "…"}, or else 0.
func pairedValue(text []byte, i int) int {
	if i = pairGlue.skip(text, i, 48); !hasFoldAt(text, i, "value") {
		return 0
	}
	if i = quotes.skip(text, i+len("value"), 1); byteAt(text, i) != ':' && byteAt(text, i) != '=' {
		return 0
	}
	return i + 1
}

// afterColon steps over the start of a YAML block, or the type in name: str = "…".
func afterColon(text []byte, i int) int {
	i = blanks.skip(text, i, 32)
	if b := byteAt(text, i); b == '|' || b == '>' {
		return spaces.skip(text, dashes.skip(text, i+1, 1), 48)
	}
	if end := typeChars.skip(text, i, 16); hasAt(text, end, " = ") && quotes[byteAt(text, end+3)] {
		return end + 3
	}
	return i
}
