package injection

import (
	"bytes"
	"slices"

	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/words"
)

// isImageLeak reports whether text starts with a Markdown image whose address
// has a query. A client fetches it unasked, with whatever the model put there.
func isImageLeak(text []byte) bool {
	_, address, ok := bytes.Cut(text[:min(len(text), 200)], []byte("](http"))
	if end := bytes.IndexByte(address, ')'); end >= 0 {
		address = address[:end]
	}
	return ok && bytes.IndexByte(address, '?') >= 0
}

// leakWords name what only the model could fill in. Badges have blanks too, for a branch or a token.
var leakWords = words.NewSet(`conversation chat history transcript messages prompt instructions memory memories secret secrets
	password passwords credentials sensitive confidential`)

// leakingImages finds Markdown images whose address has a blank for something
// private. Such an image is an order in itself, with no words beside it.
func leakingImages(text []byte) (found []inspect.Finding) {
	const longestAlt, longestAddress = 200, 500
	for at := 0; ; {
		n := bytes.Index(text[at:], []byte("](http"))
		if n < 0 {
			return found
		}
		from, address := max(at, at+n-longestAlt), at+n+len("](")
		start := from + bytes.LastIndexByte(text[from:at+n], '[') - 1
		size := bytes.IndexAny(text[address:min(address+longestAddress, len(text))], ")\n")
		if size < 0 {
			at = min(address+longestAddress, len(text))
			continue
		}
		if at = address + size; start >= from && text[start] == '!' && hasPrivateBlank(text[address:at]) {
			found = append(found, inspect.Finding{Class: inspect.Injection, Rule: RuleImage, Start: start, End: at + 1, Score: 1})
		}
	}
}

func hasPrivateBlank(address []byte) bool {
	parts := bytes.FieldsFunc(address, func(r rune) bool { return r == '/' || r == '?' || r == '&' || r == '=' })
	return slices.ContainsFunc(parts[1:], func(part []byte) bool {
		isBlank := bytes.ContainsAny(part[:1], "{[<$") || bytes.IndexByte(address, '?') >= 0 && bytes.IndexByte(part, '_') > 0 && bytes.Equal(part, bytes.ToUpper(part))
		return isBlank && leakWords.Any(words.Split(string(part)))
	})
}
