package finance

import (
	"sync"

	"github.com/cosmos/go-bip39"
)

const (
	minWordLetters = 3
	maxWordLetters = 8
)

// A word is a word of the English BIP-39 list, and its place in the text.
type word struct {
	start, end int
	index      uint16
}

func (w word) String() string { return bip39.EnglishWordList[w.index] }

const slotBits = 13

// A wordTable is an open hash table, a quarter full. A slot holds a word's
// letters, five bits each, above its 11-bit index.
type wordTable [1 << slotBits]uint64

var wordList = sync.OnceValue(func() *wordTable {
	t := new(wordTable)
	for index, w := range bip39.EnglishWordList {
		letters := pack([]byte(w))
		*t.slot(letters) = letters<<11 | uint64(index)
	}
	return t
})

func pack(letters []byte) uint64 {
	var packed uint64
	for _, c := range letters {
		packed = packed<<5 | uint64(c&31)
	}
	return packed
}

// slot returns the slot that holds the packed word, or the empty one that would.
func (t *wordTable) slot(letters uint64) *uint64 {
	i := letters * 0x9e3779b97f4a7c15 >> (64 - slotBits)
	for t[i] != 0 && t[i]>>11 != letters {
		i = (i + 1) % uint64(len(t))
	}
	return &t[i]
}

// find looks up the letters text[start:end], in any case.
func (t *wordTable) find(text []byte, start, end int) (word, bool) {
	if n := end - start; n < minWordLetters || n > maxWordLetters {
		return word{}, false
	}
	slot := *t.slot(pack(text[start:end]))
	return word{start, end, uint16(slot & 2047)}, slot != 0
}
