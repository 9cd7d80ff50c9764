// Package fingerprint recognises text that was seen before, without keeping it.
//
// It compares letters and digits only, in either case, so spacing and
// punctuation hide nothing. A short value is known by every four characters of
// it, and so in small pieces. Longer text is known by passages.
package fingerprint

import (
	"encoding/binary"
	"math/bits"
)

const (
	gramBytes = 4
	// A passage is fingerprinted at every passageStride characters, so any copy of 39 holds one.
	passageBytes  = 32
	passageStride = 8
	// A longer value is known by its parts.
	maxValueBytes = 128
)

// A Hasher makes fingerprints under one key.
type Hasher struct{ salt, factor, base, leaving uint64 }

// NewHasher returns the Hasher for a key.
func NewHasher(key [32]byte) Hasher {
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(key[8*i:]) }
	h := Hasher{salt: word(0), factor: word(1) | 1, base: word(2)&^7 | 5, leaving: 1}
	for range passageBytes {
		h.leaving *= h.base
	}
	return h
}

// A Gram is the fingerprint of four characters.
type Gram uint32

func (h Hasher) gram(letters []byte) Gram {
	high, low := bits.Mul64(uint64(binary.LittleEndian.Uint32(letters))^h.salt, h.factor)
	return Gram((high ^ low) >> 16)
}

// A Passage is the fingerprint of 32 characters.
type Passage uint64

// roll moves a passage's fingerprint on to end at letters[i].
func (h Hasher) roll(p Passage, letters []byte, i int) Passage {
	p = p*Passage(h.base) + Passage(letters[i])
	if i >= passageBytes {
		p -= Passage(h.leaving) * Passage(letters[i-passageBytes])
	}
	return p
}

// A Value is the fingerprint of a short text.
type Value struct {
	Grams []Gram
	// Weights says of each character how surprising it would be to meet again by chance.
	Weights []byte
}

// A letter of a word weighs less than a character of a key.
const (
	plainWeight = 1
	rareWeight  = 3
)

// lower gives the form in which a byte is compared, or 0 if it is passed over.
var lower = func() (table [256]byte) {
	for c := range table {
		switch {
		case c >= 'A' && c <= 'Z':
			table[c] = byte(c) + 'a' - 'A'
		case c >= 'a' && c <= 'z', c >= '0' && c <= '9', c >= 0x80:
			table[c] = byte(c)
		}
	}
	return table
}()

// weigh returns the characters of text that are compared, and their weights.
func weigh(text []byte) (letters, weights []byte) {
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && lower[text[end]] != 0 {
			end++
		}
		weight := byte(rareWeight)
		if isWord(text[start:end]) {
			weight = plainWeight
		}
		for _, c := range text[start:end] {
			letters, weights = append(letters, lower[c]), append(weights, weight)
		}
		start = end
	}
	return letters, weights
}

// isWord reports whether a run of letters and digits could be language, or a name in camel case.
func isWord(run []byte) bool {
	humps, consonants := 0, 0
	for i, c := range run {
		switch l := lower[c]; {
		case l <= '9':
			return false
		case l >= 0x80, l == 'a', l == 'e', l == 'i', l == 'o', l == 'u', l == 'y':
			consonants = 0
		default:
			consonants++
		}
		if i > 0 && c <= 'Z' && run[i-1] >= 'a' {
			humps, consonants = humps+1, 0
		}
		if consonants > 5 {
			return false
		}
	}
	return humps*5 <= len(run)
}

func total(weights []byte) (sum int) {
	for _, w := range weights {
		sum += int(w)
	}
	return sum
}
