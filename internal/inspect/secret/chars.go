package secret

import "math"

// A charset is a set of bytes.
type charset [256]bool

const (
	digitList = "0123456789"
	upperList = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowerList = "abcdefghijklmnopqrstuvwxyz"
	alnumList = digitList + upperList + lowerList

	unlimited = math.MaxInt32
)

var (
	digits      = newCharset(digitList)
	uppers      = newCharset(upperList)
	lowers      = newCharset(lowerList)
	letters     = newCharset(upperList + lowerList)
	alnum       = newCharset(alnumList)
	upperAlnum  = newCharset(upperList + digitList)
	upperSnake  = newCharset(upperList + digitList + "_")
	hexChars    = newCharset(digitList + "abcdefABCDEF")
	wordChars   = newCharset(alnumList + "_")
	urlSafe     = newCharset(alnumList + "_-")
	nameChars   = newCharset(alnumList + "_-.")
	pathChars   = newCharset(alnumList + "_-/")
	base64Chars = newCharset(alnumList + "+/")
	base64Pad   = newCharset(alnumList + "+/=")
	tokenChars  = newCharset(alnumList + "_-.+/=~%|:")
	vowels      = newCharset("aeiouyAEIOUY")
	blanks      = newCharset(" \t")
	quotes      = newCharset("\"'`")
)

func newCharset(members string) *charset {
	var c charset
	for i := range len(members) {
		c[members[i]] = true
	}
	return &c
}

// skip returns the end of the run of members that starts at i, reading at most limit bytes.
func (c *charset) skip(text []byte, i, limit int) int {
	for end := i + min(limit, len(text)-i); i < end && c[text[i]]; {
		i++
	}
	return i
}

// back returns the start of the run of members that ends at i, reading at most limit bytes.
func (c *charset) back(text []byte, i, limit int) int {
	for start := max(i-limit, 0); i > start && c[text[i-1]]; {
		i--
	}
	return i
}

func (c *charset) all(text []byte) bool { return c.skip(text, 0, unlimited) == len(text) }

func (c *charset) count(text []byte) int {
	n := 0
	for _, b := range text {
		if c[b] {
			n++
		}
	}
	return n
}

// byteAt returns text[i], or 0 outside the text.
func byteAt(text []byte, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

var lowerCase = func() (table [256]byte) {
	for b := range table {
		if table[b] = byte(b); uppers[b] {
			table[b] += 'a' - 'A'
		}
	}
	return table
}()

func lower(b byte) byte { return lowerCase[b] }

// hasAt reports whether s stands at text[i].
func hasAt(text []byte, i int, s string) bool {
	return i >= 0 && i+len(s) <= len(text) && string(text[i:i+len(s)]) == s
}

// hasFoldAt is hasAt in either case, for an s in lower case.
func hasFoldAt(text []byte, i int, s string) bool {
	if i < 0 || i+len(s) > len(text) {
		return false
	}
	for j := range len(s) {
		if lower(text[i+j]) != s[j] {
			return false
		}
	}
	return true
}

// A wordList finds any of its words, in either case.
type wordList struct {
	words  []string
	starts charset
	stops  charset // the words' last bytes
}

func newWordList(words ...string) *wordList {
	l := &wordList{words: words}
	for _, w := range words {
		l.starts[w[0]], l.stops[w[len(w)-1]] = true, true
	}
	return l
}

// in reports whether text contains one of the words.
func (l *wordList) in(text []byte) bool {
	for i := range text {
		if l.at(text, i) > 0 {
			return true
		}
	}
	return false
}

// at returns the length of the first of the words that stands at text[i], or 0.
func (l *wordList) at(text []byte, i int) int {
	if first := lower(text[i]); l.starts[first] {
		for _, w := range l.words {
			if w[0] == first && hasFoldAt(text, i, w) {
				return len(w)
			}
		}
	}
	return 0
}

// ends reports whether text ends in one of the words.
func (l *wordList) ends(text []byte) bool {
	last := lower(byteAt(text, len(text)-1))
	if !l.stops[last] {
		return false
	}
	for _, w := range l.words {
		if w[len(w)-1] == last && hasFoldAt(text, len(text)-len(w), w) {
			return true
		}
	}
	return false
}
