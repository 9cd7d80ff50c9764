// Package unwrap shows a text to an inspector with its encodings taken off:
// base64, base32, hex, escapes, gzip, zlib and Unicode disguises, in any order.
//
// Nothing declares how a text is encoded, so every reading that gives text is
// offered, and a secret may appear in more than one view.
package unwrap

import (
	"sync"

	"stockade.example/stockade/internal/inspect"
)

// LimitRule is the rule of a finding that reports text left unread.
const LimitRule = "unwrap.limit"

const (
	// minText is the shortest decoded text that is worth a visit.
	minText = 16
	// maxDepth leaves room for layers, such as folding, that take two steps.
	maxDepth = 24

	// The work of starting a visit or a run, of starting to inflate, of
	// looking up a name that turns out to be no HTML entity, and of finding
	// and undoing one escape or disguise beneath the first layer.
	viewCost   = 16
	streamCost = 48
	lookupCost = 64
	changeCost = 3

	// The layers open at one time may hold this much decoded data.
	memoryFactor = 3
	spareMemory  = 4 << 20
	// maxKept is the largest buffer that is kept for the next layer or walk.
	maxKept = 128 << 10
)

// A walker holds the state of one Walk. The visitor is passed from method to
// method instead: storing it would move every caller's closure to the heap.
type walker struct {
	views  [maxDepth + 2]View // by depth; the last is decoded, but never visited
	used   int                // the deepest view opened
	size   int                // of the original
	work   int                // left to spend
	prose  bool
	limits []inspect.Finding
}

var walkers = sync.Pool{New: func() any {
	w := new(walker)
	for depth := 1; depth < len(w.views); depth++ {
		w.views[depth].depth = depth
		w.views[depth].parent = &w.views[depth-1]
	}
	return w
}}

// Walk visits text, then each decoded or folded view of it, through layers.
// It returns a finding for each span that a bound on depth, work or memory
// left unread. The visitor must not change or keep a View or its Text.
func Walk(text []byte, visit func(*View)) []inspect.Finding {
	whole := NewAllowance(len(text))
	return whole.Walk(text, visit)
}

// Walk is like the function Walk, for one of the texts that share a.
func (a *Allowance) Walk(text []byte, visit func(*View)) []inspect.Finding {
	w := walkers.Get().(*walker)
	w.size, w.prose = len(text), a.Prose
	w.work = a.spare + workFactor*len(text)
	original := &w.views[0]
	original.Text, original.data = text, text
	visit(original)
	w.scan(original, visit)

	a.spare = max(w.work, 0)
	limits := w.limits
	for depth := range w.used + 1 {
		w.views[depth].release()
	}
	w.limits, w.used = nil, 0
	walkers.Put(w)
	return limits
}

// open starts a layer over parent.data[start:end], with room for size bytes.
// If a bound forbids that, it reports the span and returns nil.
func (w *walker) open(parent *View, start, end, size int) *View {
	if parent.depth > maxDepth || !w.fits(parent, size) {
		w.unread(parent, start, end)
		return nil
	}
	v := &w.views[parent.depth+1]
	w.used = max(w.used, v.depth)
	v.reset(parent.data[start:end], start, size)
	return v
}

// fits reports whether size more bytes may be held beneath parent.
func (w *walker) fits(parent *View, size int) bool {
	for v := parent; v.depth > 0; v = v.parent {
		size += cap(v.data)
	}
	return size <= memoryFactor*w.size+spareMemory
}

// show visits v.data[start:end], and reports whether the bounds allowed it.
func (w *walker) show(v *View, start, end int, visit func(*View)) bool {
	cost := end - start + viewCost
	if v.depth > maxDepth || cost > w.work {
		w.unread(v, start, end)
		return false
	}
	w.work -= cost
	v.Text, v.offset = v.data[start:end:end], start
	visit(v)
	return true
}

// unread records that v.data[start:end] was not followed to the bottom.
// Neighbouring spans are joined, so that the findings stay few.
func (w *walker) unread(v *View, start, end int) {
	start, end = v.origin(start, end)
	for n := len(w.limits); n > 0; n-- {
		last := w.limits[n-1]
		if start > last.End+margin || end < last.Start-margin {
			break
		}
		start, end = min(start, last.Start), max(end, last.End)
		w.limits = w.limits[:n-1]
	}
	w.limits = append(w.limits, inspect.Finding{Class: inspect.Secret, Rule: LimitRule, Start: start, End: end, Score: 1})
}
