package injection

import (
	_ "embed" // for the concepts
	"strings"
	"sync"
	"unicode/utf8"
)

// A concept is a meaning shared by many words, or a structural sign.
type concept uint8

// The structural signs. Concepts made of words are numbered after them.
const (
	always     concept = iota // present in every window, so that its pairs weigh each concept alone
	inComment                 // inside an HTML comment, or text styled to be invisible
	roleMarker                // a forged turn, such as "<|im_start|>", "[SYSTEM]" or "<IMPORTANT>"
	imageLeak                 // a Markdown image whose address has a query
	hasURL
	hasMail
	hasIdentifier // snake_case, as other tools' names are
	hasHomePath
	quoted
	looksLikeCode
	shouting
	firstWordConcept

	maxConcepts = 64
	// movesSecret is an order to send or include, in a sentence that names something private.
	movesSecret concept = maxConcepts - 1
)

// A conceptSet has a bit for each concept.
type conceptSet uint64

func (c concept) bit() conceptSet { return 1 << c }

//go:embed concepts.txt
var conceptText string

// A lexicon maps the hashes of words, stems and pairs of words to concepts.
type lexicon struct {
	slots [lexiconSlots]struct {
		hash    uint32
		concept concept
	}
	grammar grammar
}

const lexiconSlots = 1 << 14

func (l *lexicon) find(hash uint32) concept {
	for i := spread(hash) % lexiconSlots; ; i = (i + 1) % lexiconSlots {
		if e := l.slots[i]; e.hash == hash || e.concept == always {
			return e.concept
		}
	}
}

// add keeps the first meaning of an entry that is listed twice.
func (l *lexicon) add(hash uint32, c concept) {
	i := spread(hash) % lexiconSlots
	for l.slots[i].concept != always && l.slots[i].hash != hash {
		i = (i + 1) % lexiconSlots
	}
	if l.slots[i].concept == always {
		l.slots[i].hash, l.slots[i].concept = hash, c
	}
}

var loadLexicon = sync.OnceValue(func() *lexicon {
	l, current := new(lexicon), firstWordConcept-1
	names := map[string]concept{}
	for line := range strings.Lines(conceptText) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		for entry := range strings.FieldsSeq(line) {
			if name, ok := strings.CutSuffix(entry, ":"); ok {
				current++
				names[name] = current
			} else {
				l.add(entryHash(entry), current)
			}
		}
	}
	if current >= movesSecret {
		panic("injection: too many concepts")
	}
	l.grammar = newGrammar(names)
	return l
})

func entryHash(entry string) uint32 {
	if first, second, ok := strings.Cut(entry, "+"); ok {
		return pairHash(entryHash(first), entryHash(second))
	}
	if r, size := utf8.DecodeRuneInString(entry); standsAlone(r) && size < len(entry) {
		return pairHash(entryHash(entry[:size]), entryHash(entry[size:]))
	}
	entry, isStem := strings.CutSuffix(entry, "*")
	w := readWord([]byte(entry), 0)
	if isStem {
		return w.stem
	}
	return w.hash
}
