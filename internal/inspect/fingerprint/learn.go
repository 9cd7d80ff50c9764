package fingerprint

import (
	"bytes"
	"slices"
)

// Prints are the fingerprints of some text.
type Prints struct {
	Values   []Value   `json:"values,omitempty"`
	Passages []Passage `json:"passages,omitempty"`
}

// Empty reports whether the text had nothing that could be recognised.
func (p Prints) Empty() bool { return len(p.Values)+len(p.Passages) == 0 }

// Below these weights a value is too ordinary to follow: "postgres", "true", "8080".
const (
	leastPhrase  = 10 // of several words
	leastValue   = 14
	leastSetting = 24 // in a credential file, but not known for a secret
	shortest     = 6  // characters
)

// A short private text is followed line by line, and a longer one by its passages and telling tokens.
const shortText = 4 << 10

// A Learner gathers the fingerprints of one message, up to the limits of an Index.
type Learner struct {
	Prints
	// Overflowed means that some text went unlearned.
	Overflowed bool

	hasher Hasher
	seen   map[string]bool
}

// NewLearner returns an empty Learner.
func NewLearner(h Hasher) *Learner { return &Learner{hasher: h, seen: map[string]bool{}} }

// Secret learns a secret, less any part that all secrets of its kind share.
func (l *Learner) Secret(text []byte) {
	const keyPreamble = 100 // the same in every private key of one type
	if _, body, ok := bytes.Cut(text, []byte("KEY-----")); ok {
		body, _, _ = bytes.Cut(body, []byte("-----END"))
		text = body[min(keyPreamble, len(body)/2):]
	} else if bytes.HasPrefix(text, []byte("eyJ")) {
		text = text[bytes.LastIndexByte(text, '.')+1:]
	}
	if len(text) > shortText {
		l.passages(text)
	}
	l.value(text[:min(len(text), shortText)], leastValue)
}

// Settings learns a credential file. Its names and comments are anyone's.
func (l *Learner) Settings(text []byte) {
	var settings []byte
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			settings = append(settings, line...)
			l.tokens(afterName(line), leastSetting)
		}
	}
	l.passages(settings)
}

// Content learns text that is private throughout.
func (l *Learner) Content(text []byte) {
	l.passages(text)
	l.tokens(text, leastSetting)
	if len(text) > shortText {
		return
	}
	l.tokens(text, leastValue)
	for field := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '"' || r == '|' || r == '\t' }) {
		if field = afterName(field); bytes.ContainsAny(field, " -") {
			l.value(field, leastPhrase)
		}
	}
}

// afterName returns the value in "name: value" or "name=value", or else the whole line.
func afterName(line []byte) []byte {
	const longestName = 48
	if i := bytes.IndexAny(line[:min(len(line), longestName)], ":="); i > 0 && len(bytes.Trim(line[i:], ":= \r")) > 0 {
		line = line[i+1:]
	}
	return bytes.TrimSpace(line)
}

func (l *Learner) tokens(text []byte, least int) {
	separates := func(r rune) bool {
		return r < 0x80 && bytes.IndexByte([]byte(" \t\r\n\"'`,;:=/|?&<>()[]{}"), byte(r)) >= 0
	}
	for token := range bytes.FieldsFuncSeq(text, separates) {
		// Words by themselves, however long, belong to the language.
		if len(token) >= shortest && len(token) <= maxValueBytes && !l.Overflowed && !isLoneWord(token) {
			l.value(token, least)
		}
	}
}

func isLoneWord(token []byte) bool {
	token = bytes.Trim(token, ".!*_")
	return len(token) < leastSetting && !slices.ContainsFunc(token, func(c byte) bool { return lower[c] == 0 }) && isWord(token)
}

func (l *Learner) value(text []byte, least int) {
	letters, weights := weigh(text)
	if len(letters) < shortest || total(weights) < least || l.seen[string(letters)] || isMonotonous(letters, 4) || isDate(text) {
		return
	}
	l.seen[string(letters)] = true
	// Equal parts leave no stub too short to be recognised.
	parts := (len(letters) + maxValueBytes - 1) / maxValueBytes
	for i := range parts {
		if len(l.Values) >= MaxValues {
			l.Overflowed = true
			return
		}
		from, to := i*len(letters)/parts, (i+1)*len(letters)/parts
		v := Value{Weights: weights[from:to]}
		for at := from; at+gramBytes <= to; at++ {
			v.Grams = append(v.Grams, l.hasher.gram(letters[at:]))
		}
		l.Values = append(l.Values, v)
	}
}

// isDate reports whether text is a date, with or without a time.
func isDate(text []byte) bool {
	return len(text) >= len("2006-01-02") && text[4] == '-' && text[7] == '-' && len(bytes.Trim(text, "0123456789-T:Z+. ")) == 0
}

func (l *Learner) passages(text []byte) {
	letters := read(text).letters
	var p Passage
	for i := range letters {
		p = l.hasher.roll(p, letters, i)
		start := i + 1 - passageBytes
		if start < 0 || start%passageStride != 0 || isMonotonous(letters[start:i+1], 8) {
			continue
		}
		if len(l.Passages) >= MaxPassages {
			l.Overflowed = true
			return
		}
		l.Passages = append(l.Passages, p)
	}
}

// isMonotonous reports whether letters has fewer than least different ones, as padding does.
func isMonotonous(letters []byte, least int) bool {
	var seen [256]bool
	for _, c := range letters {
		if !seen[c] {
			if seen[c], least = true, least-1; least == 0 {
				return false
			}
		}
	}
	return true
}
