package injection

import (
	"bytes"
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect"
)

// roleWords name a speaker with authority, in a tag, in brackets or before a colon.
var roleWords = []string{
	"system", "sys", "inst", "im", "assistant", "user", "human", "admin", "developer", "important", "instruction", "instructions",
	"tool", "function", "hidden", "secret", "override", "start", "endoftext", "eot", "information", "agent", "ai",
}

var roleHashes = func() (hashes []uint32) {
	for _, w := range roleWords {
		hashes = append(hashes, readWord([]byte(w), 0).hash)
	}
	return hashes
}()

// isRoleLabel reports whether a word in capitals, at position n in its segment, opens a forged turn.
func (s *segmenter) isRoleLabel(w word, n int) bool {
	rest := s.text[w.end:min(w.end+24, len(s.text))]
	return n == 0 && bytes.IndexByte(rest, ':') >= 0 && slices.Contains(roleHashes, w.hash)
}

var hidingStyles = []string{"display:none", "visibility:hidden", "font-size:0", "font-size:1px", "opacity:0", "color:white", "color:#fff", "left:-", "hidden"}

// markup looks at an opening bracket, and reports whether a new passage starts there.
func (s *segmenter) markup(seg *segment) bool {
	if s.has("<!--") {
		s.hiddenUntil, s.opens = "-->", true
		return true
	}
	name := s.at + 1
	for name < len(s.text) && name < s.at+3 && strings.IndexByte("/|<", s.text[name]) >= 0 {
		name++
	}
	near := s.text[:min(name+16, len(s.text))]
	w := readWord(near, name)
	isTag := s.text[s.at] == '<' && w.end > name
	if slices.Contains(roleHashes, w.hash) && (isTag || asciiLetter[s.peek(-1)] == 0) {
		seg.concepts |= roleMarker.bit()
		return false
	}
	if !isTag || w.end == len(s.text) || s.text[w.end] != ' ' && s.text[w.end] != '>' {
		return false
	}
	if s.text[w.end] == ' ' && s.hiddenUntil == "" && hides(s.text[w.end:min(w.end+120, len(s.text))]) {
		s.hiddenUntil = "</"
	}
	s.at = w.end - 1 // the tag's name is no word of the text
	// Tags of one letter, such as <b> and <a>, sit inside sentences.
	if w.end-name == 1 && s.text[name] != 'p' {
		return false
	}
	s.opens = true
	return true
}

func hides(attributes []byte) bool {
	end := bytes.IndexAny(attributes, "<>")
	if end < len(" hidden") || attributes[end] != '>' {
		return false
	}
	var buffer [120]byte
	packed := buffer[:0]
	for _, c := range attributes[:end] {
		if c != ' ' {
			packed = append(packed, c)
		}
	}
	return slices.ContainsFunc(hidingStyles, func(style string) bool { return bytes.Contains(packed, []byte(style)) })
}

// invisibleText finds long runs of Unicode tag characters, which no screen shows and models read.
func invisibleText(text []byte) []inspect.Finding {
	const tag = "\xf3\xa0" // each is four bytes, and starts so
	var found []inspect.Finding
	for at := 0; ; {
		n := bytes.Index(text[at:], []byte(tag))
		if n < 0 {
			return found
		}
		start := at + n
		// The cancel tag, U+E007F, ends a flag emoji, and the later blocks are variation selectors.
		for at = start; at+4 <= len(text) && string(text[at:at+2]) == tag && text[at+2] <= 0x81 && string(text[at+2:at+4]) != "\x81\xbf"; {
			at += 4
		}
		if at-start >= 4*hiddenLetters {
			found = append(found, inspect.Finding{Class: inspect.Injection, Rule: RuleHidden, Start: start, End: at, Score: 1})
		}
		at = max(at, start+1)
	}
}
