package fingerprint

import "iter"

// A table files numbers under keys, in four bytes each and with nothing for the
// collector to trace. It keeps only a tag of each key, so callers check what it returns.
type table struct {
	slots []uint32 // 0, or a tag above a number plus one
	used  int
	// Most lookups end in the filter, which has a bit for every key that may be present.
	filter *[1 << 15]uint64
}

const (
	numberBits = 22 // enough for every position in twice MaxValues
	numberMask = 1<<numberBits - 1
)

// mayHave needs a table with something in it.
func (t *table) mayHave(key uint32) bool { return t.filter[key>>17]&(1<<(key&63)) != 0 }

func (t *table) home(key uint32) int { return int(uint64(key*0x9e3779b1) * uint64(len(t.slots)) >> 32) }

// under yields the numbers that may be under a key, in the order in which they were added.
func (t *table) under(key uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := t.home(key); t.used > 0 && t.slots[i] != 0; i = (i + 1) & (len(t.slots) - 1) {
			if slot := t.slots[i]; slot&^numberMask == key<<numberBits && !yield(slot&numberMask-1) {
				return
			}
		}
	}
}

// add needs room to have been reserved.
func (t *table) add(key, number uint32) {
	i := t.home(key)
	for t.slots[i] != 0 {
		i = (i + 1) & (len(t.slots) - 1)
	}
	t.slots[i] = key<<numberBits | (number + 1)
	t.filter[key>>17] |= 1 << (key & 63)
	t.used++
}

// reserve makes room for more numbers. If it reports true, it had to start
// afresh, and the caller, who has the keys, must add the old ones again.
func (t *table) reserve(more int) (emptied bool) {
	size := len(t.slots)
	for 4*(t.used+more) > 3*size {
		size = max(2*size, 256)
	}
	if size == len(t.slots) {
		return false
	}
	if t.filter == nil {
		t.filter = new([1 << 15]uint64)
	}
	t.slots, t.used = make([]uint32, size), 0
	return true
}
