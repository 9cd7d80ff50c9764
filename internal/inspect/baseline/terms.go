package baseline

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Kind says how a model cuts text into terms.
type Kind string

// The kinds follow scikit-learn's analyzers, so that results can be compared.
const (
	Word Kind = "word" // words and pairs of words, as "word" gives them
	Char Kind = "char" // 3 to 5 characters within a word, as "char_wb" gives them
)

const shortestGram, longestGram = 3, 5

func (k Kind) known() bool { return k == Word || k == Char }

func (k Kind) terms(text string) iter.Seq[string] {
	// Some systems save an accent apart from its letter.
	text = strings.ToLower(norm.NFC.String(text))
	if k == Word {
		return wordTerms(text)
	}
	return charTerms(text)
}

func wordTerms(text string) iter.Seq[string] {
	between := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' }
	return func(yield func(string) bool) {
		previous := ""
		for word := range strings.FieldsFuncSeq(text, between) {
			if utf8.RuneCountInString(word) < 2 {
				continue
			}
			if !yield(word) || previous != "" && !yield(previous+" "+word) {
				return
			}
			previous = word
		}
	}
}

func charTerms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var edges []int
		for word := range strings.FieldsSeq(text) {
			padded := " " + word + " "
			edges = edges[:0]
			for offset := range padded {
				edges = append(edges, offset)
			}
			edges = append(edges, len(padded))
			for n := shortestGram; n <= longestGram; n++ {
				for i := 0; i+n < len(edges); i++ {
					if !yield(padded[edges[i]:edges[i+n]]) {
						return
					}
				}
			}
		}
	}
}
