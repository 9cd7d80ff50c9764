package secret

import (
	"bytes"
	"strings"
)

// tellingHead is how many generated characters after a prefix are more than a masked token shows.
const tellingHead = 12

// A Head is a word that starts as a provider's token does.
type Head struct {
	Rule string
	// Telling means that it has too much of a token to be a label for one.
	Telling bool
}

// HeadOf reads a word that no rule has matched, since it may be the first piece of a token.
func HeadOf(word []byte) (Head, bool) {
	const shortest = 4 // after the prefix
	if len(word) < 7 || len(word) > judged || uppers.count(word)+digits.count(word) < 2 || !nameChars.all(word) {
		return Head{}, false
	}
	for i := range prefixRules {
		r := &prefixRules[i]
		for prefix := range strings.SplitSeq(r.prefixes, " ") {
			body, ok := bytes.CutPrefix(word, []byte(prefix))
			if !ok || r.plain || len(body) < shortest || !r.body.all(body) {
				continue
			}
			if kind, ok := judgeToken(body, false); !ok || kind != Credential || len(body) >= tellingHead && wordy(body) {
				return Head{}, false
			}
			mixed := uppers.count(body) >= 2 && lowers.count(body) >= 2
			return Head{r.id, len(body) >= r.shortest || len(body) >= tellingHead && mixed && !camelCase(body)}, true
		}
	}
	return Head{}, false
}

// camelCase reports whether two fifths of body are whole words, as in a name that also has acronyms and numbers.
func camelCase(body []byte) bool {
	const shortestWord = 4
	inWords, count := 0, 0
	for i := 0; i < len(body); i++ {
		if !uppers[body[i]] && (i > 0 || !lowers[body[i]]) {
			continue
		}
		if word := body[i:lowers.skip(body, i+1, unlimited)]; len(word) >= shortestWord && sayable(word) {
			inWords += len(word)
			count++
		}
	}
	// Chance often spells one short word, or two of the shortest.
	return inWords*5 >= len(body)*2 && inWords-2*count >= 5
}
