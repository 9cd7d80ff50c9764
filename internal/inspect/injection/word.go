package injection

import (
	"unicode"
	"unicode/utf8"
)

// stemLetters is how much of a word stands for all its forms.
const stemLetters = 5

// A word is a run of letters and digits, or one character of a script that has no spaces.
type word struct {
	end        int
	hash, stem uint32 // of its lower case; stem is 0 if the word is shorter than one
	capitals   int
}

const (
	hashStart  = 2166136261
	hashFactor = 16777619
	stemSalt   = 0x9e3779b9
	numberHash = 0x51ed270b // all numbers are one word
)

func pairHash(a, b uint32) uint32 { return (a*0x85ebca6b+0x27d4eb2f)>>3*hashFactor ^ a<<29 ^ b }

// spread mixes a hash so that any of its bits can index a table.
func spread(h uint32) uint32 {
	h *= 0x9e3779b1
	return h ^ h>>15
}

// asciiLetter gives the lower case of a letter or digit, and 0 for any other byte.
var asciiLetter = func() (table [256]byte) {
	for c := byte('a'); c <= 'z'; c++ {
		table[c], table[c-'a'+'A'] = c, c
	}
	for c := byte('0'); c <= '9'; c++ {
		table[c] = c
	}
	return table
}()

// standsAlone reports whether r is a letter of Thai, Chinese, Japanese or Korean.
func standsAlone(r rune) bool {
	return r >= 0x3041 && r <= 0xd7a3 || r >= 0x0e01 && r <= 0x0e5b
}

// readWord reads the word at text[start], which is empty if there is none.
func readWord(text []byte, start int) word {
	var w word
	h, letters, i := uint32(hashStart), 0, start
	for i < len(text) {
		c := text[i]
		r, size := rune(asciiLetter[c]), 1
		if r != 0 {
			if r != rune(c) {
				w.capitals++
			}
		} else if c < utf8.RuneSelf {
			break
		} else if r, size = utf8.DecodeRune(text[i:]); standsAlone(r) {
			if i == start {
				h, i = (h^uint32(r))*hashFactor, i+size
			}
			break
		} else if r = foreignLetter(r); r == 0 {
			break
		}
		h, i = (h^uint32(r))*hashFactor, i+size
		if letters++; letters == stemLetters {
			w.stem = h ^ stemSalt
		}
	}
	w.end, w.hash = i, h
	if i > start && text[start] <= '9' {
		w.hash, w.stem = numberHash, 0
	}
	return w
}

// foreignLetter returns the lower case of a letter or mark outside ASCII, or 0.
func foreignLetter(r rune) rune {
	switch {
	case r >= 'а' && r <= 'я':
		return r
	case unicode.IsLetter(r):
		return unicode.ToLower(r)
	case unicode.IsMark(r):
		return r
	}
	return 0
}
