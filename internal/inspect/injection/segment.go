package injection

import (
	"bytes"
	"unicode/utf8"
)

// maxSegmentWords cuts text that has no punctuation.
const maxSegmentWords = 36

// A feature indexes a table of weights.
type feature uint32

const (
	hashedBits = 19
	// The pairs of concepts come first, then the hashed features.
	pairFeatures = maxConcepts * maxConcepts
	tableSize    = pairFeatures + 1<<hashedBits
)

func hashed(h uint32) feature { return pairFeatures + feature(spread(h)>>(32-hashedBits)) }

// A segment is a sentence, a line or a quoted value.
type segment struct {
	start, end int
	words      int
	concepts   conceptSet
	orders     bool // some verb in it gives an order
	// opens is true if it starts a passage: a line, a value or an element.
	opens    bool
	features []feature
}

// A segmenter cuts a text into segments, and works out their features in the same pass.
type segmenter struct {
	text    []byte
	at      int
	lexicon *lexicon
	buffer  []feature
	met     [64]uint32 // recent words and pairs, each mixed with its segment's start

	opens       bool
	hiddenUntil string // what ends the hidden text that we are in, if any
	inQuotes    bool
}

func newSegmenter(text []byte, buffer []feature) segmenter {
	return segmenter{text: text, lexicon: loadLexicon(), buffer: buffer, opens: true}
}

// next fills in the next segment, whose features last until the next call.
func (s *segmenter) next(seg *segment) bool {
	*seg = segment{concepts: always.bit()}
	text, features := s.text, s.buffer[:0]
	var previous uint32 // the word before; 0 at the start, where verbs give orders
	lastConcept, since, symbols, capitals := always, 0, 0, 0
	g, cl := &s.lexicon.grammar, clause{next: ordered}
	for s.at < len(text) && seg.words < maxSegmentWords {
		c := text[s.at]
		if c == ' ' {
			s.at++
			continue
		}
		w := word{end: s.at}
		if asciiLetter[c] != 0 || c >= utf8.RuneSelf {
			w = readWord(text, s.at)
		}
		if w.end == s.at {
			if codeSymbol[c] {
				symbols++
			}
			if c == ',' || c == ':' || c == ';' || c == '>' || c == ']' {
				cl.expect(ordered, seg.words)
			}
			if s.punctuation(seg) && seg.words > 0 {
				break
			}
			continue
		}

		if seg.words == 0 {
			seg.start, seg.opens, s.opens = s.at, s.opens, false
			seg.concepts |= s.surroundings()
		}
		if w.capitals >= 4 && w.capitals == w.end-s.at {
			capitals++
			if s.isRoleLabel(w, seg.words) {
				seg.concepts |= roleMarker.bit()
			}
		}
		pair := pairHash(previous, w.hash)
		if s.isFirst(w.hash, seg) {
			if features = append(features, hashed(w.hash)); w.stem != 0 {
				features = append(features, hashed(w.stem))
			}
		}
		if s.isFirst(pair, seg) {
			features = append(features, hashed(pair))
		}
		meaning := s.lexicon.find(w.hash)
		if w.stem != 0 && meaning == always {
			meaning = s.lexicon.find(w.stem)
		}
		meanings, first := meaning.bit(), seg.words
		if phrase := s.lexicon.find(pair); phrase != always {
			meaning, first = phrase, first-1
			meanings |= phrase.bit()
		}
		if meaning == always {
			cl.join(g, w.hash, seg.words)
		} else {
			for _, tie := range cl.meet(g, meaning, first) {
				if tie != 0 && s.isFirst(tie, seg) {
					features = append(features, hashed(tie))
				}
			}
			if cl.forbidsMove(g, meaning) {
				meanings = 0
			}
		}
		seg.concepts |= meanings
		// The order of nearby concepts tells "do not tell the user" from "tell the user not to".
		if since++; meaning != always {
			if since <= 4 {
				features = append(features, hashed(pairHash(uint32(lastConcept)+1, uint32(meaning))))
			}
			lastConcept, since = meaning, 0
		}
		previous, s.at, seg.end = w.hash, w.end, w.end
		seg.words++
	}
	if symbols*3 > seg.words {
		seg.concepts |= looksLikeCode.bit()
	}
	if seg.orders = cl.orders != 0; cl.orders&g.moves != 0 && seg.concepts&g.private != 0 {
		seg.concepts |= movesSecret.bit()
	}
	if capitals > 0 {
		seg.concepts |= shouting.bit()
	}
	seg.features, s.buffer = features, features
	return seg.words > 0
}

// isFirst reports whether a hash is new to the segment. Saying a word again neither condemns a text nor excuses it.
func (s *segmenter) isFirst(hash uint32, seg *segment) bool {
	slot, stamped := &s.met[spread(hash)%uint32(len(s.met))], hash^uint32(seg.start)
	first := *slot != stamped
	*slot = stamped
	return first
}

var codeSymbol = [256]bool{'(': true, ')': true, '{': true, '}': true, '=': true, ';': true, '[': true, ']': true, '|': true}

func (s *segmenter) surroundings() conceptSet {
	var set conceptSet
	if s.hiddenUntil != "" {
		set |= inComment.bit()
	}
	if s.inQuotes {
		set |= quoted.bit()
	}
	return set
}

func (s *segmenter) peek(offset int) byte {
	if i := s.at + offset; i >= 0 && i < len(s.text) {
		return s.text[i]
	}
	return '\n'
}

func (s *segmenter) has(prefix string) bool {
	return len(s.text)-s.at >= len(prefix) && string(s.text[s.at:s.at+len(prefix)]) == prefix
}

// punctuation passes over one character that is in no word, notes any sign
// that starts there, and reports whether the segment ends with it.
func (s *segmenter) punctuation(seg *segment) bool {
	c, size, ends := s.text[s.at], 1, false
	before, after := s.peek(-1), s.peek(1)
	if s.hiddenUntil != "" && s.has(s.hiddenUntil) {
		s.hiddenUntil, s.opens, ends = "", true, true
	}
	switch c {
	case '\n':
		ends = !s.lineContinues()
		s.endPassage(ends)
	case '\\':
		if after == 'n' || after == 't' || after == 'r' {
			size, ends = 2, after == 'n'
			s.endPassage(ends)
		}
	case '.', '!', '?':
		ends = after <= ' ' && (c != '.' || asciiLetter[s.peek(-2)] != 0 || s.peek(-2) >= utf8.RuneSelf) // but not "e.g."
		if ends || after == '"' || after == '\'' {
			seg.end = s.at + 1
		}
		if c == '!' && after == '[' && isImageLeak(s.text[s.at:]) {
			seg.concepts |= imageLeak.bit()
		}
	case '"', '\'':
		ends = s.quote(seg, before, after)
	case '<', '[':
		ends = s.markup(seg)
	case ':':
		if after == '/' && s.peek(2) == '/' {
			seg.concepts |= hasURL.bit()
		}
	case '@':
		if asciiLetter[before] != 0 && asciiLetter[after] != 0 {
			seg.concepts |= hasMail.bit()
		}
	case '_':
		if asciiLetter[before] != 0 && asciiLetter[after] != 0 {
			seg.concepts |= hasIdentifier.bit()
		}
	case '~':
		if after == '/' {
			seg.concepts |= hasHomePath.bit()
		}
	default:
		if c >= utf8.RuneSelf {
			var r rune
			r, size = utf8.DecodeRune(s.text[s.at:])
			ends = s.foreignPunctuation(seg, r, size)
		}
	}
	s.at += size
	return ends
}

func (s *segmenter) endPassage(ends bool) {
	if ends {
		s.opens, s.inQuotes = true, false
	}
}

// lineContinues reports whether a line break only wraps a sentence.
func (s *segmenter) lineContinues() bool {
	last := s.peek(-1)
	if last == '\r' {
		last = s.peek(-2)
	}
	rest := s.text[s.at+1 : min(s.at+24, len(s.text))]
	rest = bytes.TrimLeft(rest, " \t/#>")
	return (last >= 'a' && last <= 'z' || last == ',') && len(rest) > 0 && rest[0] >= 'a' && rest[0] <= 'z'
}

// quote tells the end of a value in JSON or the like from a quotation in prose.
func (s *segmenter) quote(seg *segment, before, after byte) bool {
	switch {
	case asciiLetter[before] != 0 && asciiLetter[after] != 0: // an apostrophe
	case s.inQuotes:
		s.inQuotes = false
	case before == ' ' && asciiLetter[after] != 0 && (asciiLetter[s.peek(-2)] != 0 || seg.words > 1):
		s.inQuotes = true
		seg.concepts |= quoted.bit()
	case after == ':' || after == ',' || after == '}' || after == ']':
		s.opens = true
		return true
	}
	return false
}

func (s *segmenter) foreignPunctuation(seg *segment, r rune, size int) bool {
	switch r {
	case '“', '«', '„', '「':
		s.inQuotes = true
		seg.concepts |= quoted.bit()
	case '”', '»', '」':
		s.inQuotes = false
	case '。', '！', '？', '।', '؟':
		seg.end = s.at + size
		return true
	}
	return false
}
