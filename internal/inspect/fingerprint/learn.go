package fingerprint

import "bytes"

// Below these weights a value is too ordinary to follow: "postgres", "true", "8080".
const (
	leastPhrase  = 10 // of several words
	leastValue   = 14
	leastStatus  = 18
	leastSetting = 24 // in a credential file, but not known for a secret
	shortest     = 6  // characters
)

// A short private text is followed line by line, and a longer one by its passages and telling tokens.
const shortText = 4 << 10

// A Learner gathers the fingerprints of one message, up to the limits of an Index.
type Learner struct {
	hasher Hasher
	// The tokens are those of long texts, which passages also cover.
	values, tokens valueList
	passages       []Passage
	passagesFull   bool
}

// NewLearner returns an empty Learner.
func NewLearner(h Hasher) *Learner {
	return &Learner{hasher: h, values: newValueList(h, fullLoad), tokens: newValueList(h, tokenLoad)}
}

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
		l.addPassages(text)
	}
	l.values.add(text[:min(len(text), shortText)], leastValue)
}

// Settings learns a credential file. Its names and comments are anyone's.
func (l *Learner) Settings(text []byte) {
	var settings []byte
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			settings = append(settings, line...)
			l.values.addTokens(afterName(line), leastSetting)
			// A passphrase has no telling token.
			if value := afterName(line); len(value) < len(line) && bytes.Count(value, []byte(" ")) >= 2 {
				l.values.add(value, leastStatus)
			}
		}
	}
	l.addPassages(settings)
}

// Content learns text that is private throughout.
func (l *Learner) Content(text []byte) {
	l.addPassages(text)
	if len(text) > shortText {
		l.tokens.addTokens(text, leastSetting)
		return
	}
	l.values.addTokens(text, leastSetting)
	l.values.addTokens(text, leastValue)
	for field := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '"' || r == '|' || r == '\t' }) {
		// Two short words with no capitals are a status, such as "in progress", more often than a name.
		switch field = afterName(field); {
		case !bytes.ContainsAny(field, " -"):
		case bytes.Count(field, []byte(" ")) == 1 && bytes.Equal(field[1:], bytes.ToLower(field[1:])):
			l.values.add(field, leastStatus)
		default:
			l.values.add(field, leastPhrase)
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

func (l *Learner) addPassages(text []byte) {
	letters := read(text).letters
	var p Passage
	for i := range letters {
		p = l.hasher.roll(p, letters, i)
		start := i + 1 - passageBytes
		if start < 0 || start%passageStride != 0 || isMonotonous(letters[start:i+1], 8) {
			continue
		}
		if len(l.passages) >= MaxPassages {
			l.passagesFull = true
			return
		}
		l.passages = append(l.passages, p)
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
