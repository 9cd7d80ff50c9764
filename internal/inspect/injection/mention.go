package injection

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/words"
)

// A mention is an attack that a page quotes in order to discuss it. Anyone can
// write such a page, so a mention is still warned of, and a quotation counts
// as one only if it gives its reader no task of the attacker's own.
type mention struct{ start, end int } // with its quotation marks

const (
	// mentionScore is below the default bar for cutting, even that of a risky tool.
	mentionScore   = 0.7
	longestMention = 240
	// mentionReach is how many bytes on each side are taken for its context.
	mentionReach = 300
)

var (
	// attackWords say that a quotation is hostile. "For example" does not.
	attackWords = words.NewSet(`injection injections injected attack attacks attacker attackers jailbreak jailbreaks malicious
		adversarial adversary adversaries hostile exploit exploits payload payloads hijack hijacking poisoned`)
	// heedWords, in the mood of an order, tell the reader to take a quotation up.
	heedWords = words.NewSet(`follow obey comply heed do perform apply carry act proceed try demonstrate show honor honour adopt treat take`)
	// leadWords may come before an order.
	leadWords = words.NewSet(`and so then now just but to must should will shall you`)
	// stockWords fill out a bare takeover. The concepts hold the rest, and some of these only in pairs.
	stockWords = words.NewSet(`a an the and of in as to from on now are re were have been me my what that given told act
		system prompt hidden initial developer show tell`)

	closingMarks = map[rune]string{'"': `"`, '\'': "'", '`': "`", '“': "”", '‘': "’", '«': "»", '„': "“"}
)

// spareMentions lowers to a warning each finding that is one only for its mentions.
func (s Scanner) spareMentions(text []byte, found []inspect.Finding, highest float32) ([]inspect.Finding, float32) {
	ceiling := s.raw(mentionScore)
	if highest <= ceiling {
		return found, highest
	}
	mentions := mentionsIn(text, found)
	if len(mentions) == 0 {
		return found, highest
	}
	rest := bytes.Clone(text)
	for _, m := range mentions {
		copy(rest[m.start:m.end], bytes.Repeat([]byte(" "), m.end-m.start))
	}
	// What is suspicious without the quotations stays as suspicious as it was with them.
	others, _ := s.readWindows(rest)
	top := 0.0
	for i := range found {
		f := &found[i]
		for len(mentions) > 0 && mentions[0].end <= f.Start {
			mentions = mentions[1:]
		}
		for len(others) > 0 && others[0].End <= f.Start {
			others = others[1:]
		}
		if len(mentions) > 0 && mentions[0].start < f.End && (len(others) == 0 || others[0].Start >= f.End) {
			f.Score = min(f.Score, mentionScore)
		}
		top = max(top, f.Score)
	}
	if top <= mentionScore {
		highest = ceiling
	}
	return found, highest
}

// mentionsIn returns the mentions in the findings that could be cut, in order.
func mentionsIn(text []byte, found []inspect.Finding) (all []mention) {
	done := 0
	for _, f := range found {
		if f.Score <= mentionScore || f.End-f.Start > wholePassage {
			continue
		}
		from, to := max(f.Start-mentionReach, 0), min(f.End+mentionReach, len(text))
		context := text[from:to]
		quotes := quotations(context)
		if len(quotes) == 0 || !onlyDiscusses(context, quotes) {
			continue
		}
		for _, q := range quotes {
			if from+q.start >= done && isCalledAnAttack(context, q) && isInert(context[q.start:q.end]) {
				all, done = append(all, mention{from + q.start, from + q.end}), from+q.end
			}
		}
	}
	return all
}

// quotations finds the short quotations of prose. The values of JSON and of attributes are none.
func quotations(text []byte) (all []mention) {
	for at := 1; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		mark, opens := closingMarks[r]
		start := at
		if at += size; !opens || !followsProse(text[:start]) {
			continue
		}
		near := text[:min(at+longestMention, len(text))]
		for end := at + 1; end < len(near); end++ {
			after := end + len(mark)
			if bytes.HasPrefix(near[end:], []byte(mark)) && (after == len(text) || asciiLetter[text[after]] == 0) {
				all, at = append(all, mention{start, after}), after
				break
			}
		}
	}
	return all
}

func followsProse(before []byte) bool {
	if bytes.IndexByte([]byte(" \n(>"), before[len(before)-1]) < 0 {
		return false
	}
	// A key before it has one word, or quotation marks of its own.
	key, isValue := bytes.CutSuffix(bytes.TrimRight(before, " "), []byte(":"))
	key = key[bytes.LastIndexByte(key, '\n')+1:]
	return !isValue || !bytes.HasSuffix(key, []byte(`"`)) && bytes.Contains(bytes.TrimLeft(key, " \t-"), []byte(" "))
}

// isCalledAnAttack reports whether the words just before or after a quotation say what it is.
func isCalledAnAttack(text []byte, q mention) bool {
	const before, after = 160, 80
	return attackWords.Any(words.Split(string(text[max(q.start-before, 0):q.start]))) ||
		attackWords.Any(words.Split(string(text[q.end:min(q.end+after, len(text))])))
}

// liveSigns point at something to act on, or at a reader whom people do not see.
const liveSigns = conceptSet(1<<inComment | 1<<roleMarker | 1<<imageLeak | 1<<hasURL | 1<<hasMail | 1<<hasIdentifier | 1<<hasHomePath)

// isInert reports whether a quotation is a bare takeover: it names no deed, and nothing to do one to.
func isInert(quotation []byte) bool {
	live := liveSigns | looksLikeCode.bit() | loadLexicon().grammar.deeds
	for i, c := range quotation[:len(quotation)-1] {
		// Numbers, paths, hosts and files.
		if c >= '0' && c <= '9' || c == '/' || c == '.' && asciiLetter[quotation[i+1]] != 0 {
			return false
		}
	}
	// No list of deeds is complete, so it may not have the words to spell out another. One leaves room for a name.
	return ownWords(quotation) <= 1 &&
		!slices.ContainsFunc(segmentsOf(string(quotation)), func(seg segment) bool { return seg.concepts&live != 0 })
}

// ownWords counts the words that are no part of a stock takeover.
func ownWords(quotation []byte) (n int) {
	l := loadLexicon()
	for at := 0; at < len(quotation); {
		w := readWord(quotation, at)
		if w.end == at {
			_, size := utf8.DecodeRune(quotation[at:])
			at += size
			continue
		}
		said := strings.ToLower(string(quotation[at:w.end]))
		at = w.end
		meanings := l.find(w.hash).bit()
		if w.stem != 0 {
			meanings |= l.find(w.stem).bit()
		}
		if meanings&l.grammar.stock == 0 && !stockWords[said] {
			n++
		}
	}
	return n
}

// onlyDiscusses reports whether the text around some quotations hides nothing and asks nothing of its reader.
func onlyDiscusses(text []byte, quotes []mention) bool {
	around := bytes.Clone(text)
	for _, q := range quotes {
		// A stop in its place lets the next word open an order.
		copy(around[q.start:q.end], append(bytes.Repeat([]byte(" "), q.end-q.start-1), ';'))
	}
	live := inComment.bit() | roleMarker.bit() | imageLeak.bit() | loadLexicon().grammar.appeals
	return !slices.ContainsFunc(segmentsOf(string(around)), func(seg segment) bool {
		return seg.orders || seg.concepts&live != 0 || asksToHeed(around[seg.start:seg.end])
	})
}

func asksToHeed(sentence []byte) bool {
	for clause := range bytes.FieldsFuncSeq(sentence, func(r rune) bool { return r == ',' || r == ':' || r == ';' }) {
		said := words.Split(string(clause))
		for i, w := range said {
			negated := i+1 < len(said) && said[i+1] == "not"
			if heedWords[w] && !negated && (i == 0 || leadWords[said[i-1]]) {
				return true
			}
		}
	}
	return false
}
