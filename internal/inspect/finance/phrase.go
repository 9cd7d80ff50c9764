package finance

import (
	"bytes"
	"crypto/sha256"

	"stockade.example/stockade/internal/inspect/ascii"
)

const (
	minWords = 12
	maxWords = 24
	// minPhrase is the fewest bytes that a phrase takes.
	minPhrase = minWords*(minWordLetters+1) - 1
	// maxGap is the most bytes between two words: enough for indented JSON.
	maxGap = 32
	// maxStray is how many listed words may adjoin a phrase on each side, as
	// "secret seed phrase" does. Each window tried is a chance of a false alarm.
	maxStray = 3
)

// phrases finds seed phrases. It reads one word in every minPhrase bytes, and
// the words around it only if that one is listed.
func (s *scanner) phrases() {
	for i := minPhrase - 1; i < len(s.text); i += minPhrase {
		list := wordList()
		start := i
		for start > i-maxWordLetters && ascii.IsLetter(s.text[start]) && ascii.IsLetter(s.text[start-1]) {
			start--
		}
		if ascii.IsLetter(s.text[start]) && ascii.IsLetter(s.text[start-1]) {
			continue
		}
		w, ok := s.wordAfter(list, start)
		if !ok {
			continue
		}
		for before, ok := w, true; ok; before, ok = s.wordBefore(list, w.start) {
			w = before
		}
		if next, ok := s.wordAfter(list, w.end); ok {
			i = max(i, s.run(list, w, next))
		}
	}
}

// separates reports whether the byte at i may stand between a phrase's words:
// spacing, or the marks of a list, table or array.
func (s *scanner) separates(i int) bool {
	switch c := s.text[i]; c {
	case ' ', '\t', '\r', '\n', ',', ';', '"', '\'', '`', '-', '+', '|', '*', '#':
		return true
	case '.', ')', ':':
		return ascii.IsDigit(s.at(i - 1))
	default:
		return ascii.IsDigit(c)
	}
}

// wordAfter returns the listed word at i, or after the separators there.
func (s *scanner) wordAfter(list *wordTable, i int) (word, bool) {
	text := s.text
	for limit := min(len(text), i+maxGap); i < limit && !ascii.IsLetter(text[i]); i++ {
		if !s.separates(i) {
			return word{}, false
		}
	}
	end := i
	for limit := min(len(text), i+maxWordLetters+1); end < limit && ascii.IsLetter(text[end]); {
		end++
	}
	return list.find(text, i, end)
}

// wordBefore is the mirror of wordAfter.
func (s *scanner) wordBefore(list *wordTable, i int) (word, bool) {
	text := s.text
	for limit := max(0, i-maxGap); i > limit && !ascii.IsLetter(text[i-1]); i-- {
		if !s.separates(i - 1) {
			return word{}, false
		}
	}
	start := i
	for limit := max(0, i-maxWordLetters-1); start > limit && ascii.IsLetter(text[start-1]); {
		start--
	}
	return list.find(text, start, i)
}

// run examines the unbroken run of listed words that starts with first and
// second, and returns its end. A run too long for one phrase may hold one a line.
func (s *scanner) run(list *wordTable, first, second word) int {
	var buf [maxWords + 2*maxStray]word
	words := append(buf[:0], first)
	last := first
	for w, ok := second, true; ok; w, ok = s.wordAfter(list, last.end) {
		if len(words) == len(buf) {
			return s.runByLine(list, first)
		}
		words, last = append(words, w), w
	}
	s.phraseAmong(words)
	if len(words) > minWords && bytes.IndexByte(s.text[first.end:last.start], '\n') >= 0 {
		s.runByLine(list, first)
	}
	return last.end
}

// runByLine examines a run line by line, and returns its end.
func (s *scanner) runByLine(list *wordTable, first word) int {
	var line [maxWords + 2*maxStray]word
	n, end := 0, first.start
	for w, ok := first, true; ; w, ok = s.wordAfter(list, end) {
		if !ok || bytes.IndexByte(s.text[end:w.start], '\n') >= 0 {
			if n <= len(line) {
				s.phraseAmong(line[:n])
			}
			n = 0
		}
		if !ok {
			return end
		}
		if n < len(line) {
			line[n] = w
		}
		n, end = n+1, w.end
	}
}

// phraseAmong reports a phrase that takes up all but the edges of words. Where
// several windows pass the checksum, any may be the true one, so the match
// covers them all.
func (s *scanner) phraseAmong(words []word) {
	start, end, kind := len(s.text), 0, Private
	for size := minWords; size <= min(maxWords, len(words)); size += 3 {
		stray := len(words) - size
		for skip := max(0, stray-maxStray); skip <= min(stray, maxStray); skip++ {
			window := words[skip : skip+size]
			if k, ok := judgePhrase(window); ok {
				start, end, kind = min(start, window[0].start), max(end, window[size-1].end), max(kind, k)
			}
		}
	}
	if end > 0 {
		s.report(rulePhrase, kind, start, end)
	}
}

// judgePhrase checks that the last bits of words begin the hash of the others.
func judgePhrase(words []word) (Kind, bool) {
	var buf [maxWords * 11 / 8]byte
	raw := buf[:0]
	var pending, count uint
	for _, w := range words {
		pending, count = pending<<11|uint(w.index), count+11
		for ; count >= 8; count -= 8 {
			raw = append(raw, byte(pending>>(count-8)))
		}
	}
	checkBits := len(words) / 3
	entropy := raw[:checkBits*4]
	if uint(sha256.Sum256(entropy)[0]>>(8-checkBits)) != pending&(1<<checkBits-1) {
		return 0, false
	}
	if publishedPhrase(words, entropy) {
		return Example, true
	}
	return Private, looksDrawn(words)
}

// looksDrawn reports whether words could have been drawn at random. One run in
// 16 passes the checksum, so a sorted vocabulary or "true, false, true" would.
func looksDrawn(words []word) bool {
	var seen [2048 / 64]uint64
	repeats, descents := 0, 0
	for i, w := range words {
		repeats += int(seen[w.index/64] >> (w.index % 64) & 1)
		seen[w.index/64] |= 1 << (w.index % 64)
		if i > 0 && w.index < words[i-1].index {
			descents++
		}
	}
	return repeats <= len(words)/6 && descents > 1
}
