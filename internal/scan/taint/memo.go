package taint

import (
	"cmp"
	"hash/maphash"
	"strings"
)

// A memo is the outcome of a call, to be used again.
type memo struct {
	result  *value
	learned facts
	throws  bool
	effects effects
}

var memoSeed = maphash.MakeSeed()

func (in *interpreter) memoKey(o *object, c *call, tainted bool) uint64 {
	var h maphash.Hash
	h.SetSeed(memoSeed)
	maphash.WriteComparable(&h, [2]int{o.function.id, o.scope.id})
	if tainted {
		maphash.WriteComparable(&h, in.tool)
	}
	for _, v := range append([]*value{cmp.Or(o.self, unknown), cmp.Or(c.keywords, unknown)}, c.args...) {
		in.hash(&h, v, 2)
	}
	return h.Sum64()
}

func (in *interpreter) hash(h *maphash.Hash, v *value, depth int) {
	maphash.WriteComparable(h, [4]int{len(v.flows), len(v.objects), int(v.truth), int(v.marks)})
	maphash.WriteComparable(h, v.when)
	_, _ = h.WriteString(v.text) // it cannot fail
	for _, f := range v.flows {
		maphash.WriteComparable(h, [4]int{f.origin.id, int(in.safety(f)), int(f.view), int(f.quote)})
	}
	for _, o := range v.objects {
		if o.kind != listObject && o.kind != recordObject || depth == 0 || len(o.items)+len(o.keys) > 16 || len(v.objects) > 4 {
			maphash.WriteComparable(h, [4]int{o.id, o.stored, len(o.items), len(o.keys)})
			continue
		}
		_, _ = h.WriteString(strings.Join(o.keys, hole))
		for _, member := range o.members() {
			in.hash(h, member, depth-1)
		}
	}
}
