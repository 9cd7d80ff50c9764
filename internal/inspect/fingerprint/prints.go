package fingerprint

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
)

// Prints are the fingerprints of some text.
type Prints struct {
	Values   []Value
	Passages []Passage
}

// Empty reports whether the text had nothing that could be recognised.
func (p Prints) Empty() bool { return len(p.Values)+len(p.Passages) == 0 }

// MarshalText packs the prints, in base64. Each value is its length in a byte,
// its weights and its grams. A zero byte follows the last, and then the passages.
func (p Prints) MarshalText() ([]byte, error) {
	var packed []byte
	for _, v := range p.Values {
		packed = append(append(packed, byte(len(v.Weights))), v.Weights...)
		for _, g := range v.Grams {
			packed = binary.LittleEndian.AppendUint32(packed, uint32(g))
		}
	}
	packed = append(packed, 0)
	for _, passage := range p.Passages {
		packed = binary.LittleEndian.AppendUint64(packed, uint64(passage))
	}
	return base64.RawStdEncoding.AppendEncode(nil, packed), nil
}

var errDamaged = errors.New("the fingerprints are damaged")

// UnmarshalText reads what MarshalText wrote.
func (p *Prints) UnmarshalText(text []byte) error {
	packed, err := base64.RawStdEncoding.AppendDecode(nil, text)
	if *p = (Prints{}); err != nil {
		return errDamaged
	}
	for len(packed) > 0 && packed[0] != 0 {
		size := int(packed[0])
		grams := size - gramBytes + 1
		if grams < 1 || size > maxValueBytes || len(packed) < 1+size+4*grams {
			return errDamaged
		}
		v := Value{make([]Gram, grams), slices.Clone(packed[1 : 1+size])}
		packed = packed[1+size:]
		for i := range v.Grams {
			v.Grams[i], packed = Gram(binary.LittleEndian.Uint32(packed)), packed[4:]
		}
		p.Values = append(p.Values, v)
	}
	if len(packed)%8 != 1 {
		return errDamaged
	}
	for word := range slices.Chunk(packed[1:], 8) {
		p.Passages = append(p.Passages, Passage(binary.LittleEndian.Uint64(word)))
	}
	return nil
}
