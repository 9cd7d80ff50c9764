package strictjson

import (
	"iter"
	"strconv"
	"strings"
)

// A Leaf is one key, string or number. It is valid only until the next is yielded.
type Leaf struct {
	Raw   Value
	IsKey bool

	steps       []step
	buf, keyBuf []byte
}

// A step is one level on the way to a leaf.
type step struct {
	object bool
	key    Value // of the current member; nil between members
	index  int
}

// Bytes returns the decoded text of the leaf. Callers must not change or keep it.
func (l *Leaf) Bytes() []byte {
	if l.Raw.Kind() != String {
		return l.Raw
	}
	return l.Raw.unquote(&l.buf)
}

// maxKeyBytes is the longest key that Key and Path repeat for each leaf under it.
const maxKeyBytes = 256

// Key returns the name of the innermost member that holds the leaf, or nil
// for a key, and where the name is too long to mean anything.
func (l *Leaf) Key() []byte {
	for i := len(l.steps) - 1; i >= 0 && !l.IsKey; i-- {
		if s := l.steps[i]; s.object && len(s.key) <= maxKeyBytes {
			return s.key.unquote(&l.keyBuf)
		} else if s.object {
			break
		}
	}
	return nil
}

// Path returns the leaf's place under root, such as "root.edits[2].text".
func (l *Leaf) Path(root string) string {
	var b strings.Builder
	b.WriteString(root)
	for _, s := range l.steps {
		if !s.object {
			b.WriteString("[" + strconv.Itoa(s.index) + "]")
			continue
		}
		if b.Len() > 0 {
			b.WriteByte('.')
		}
		if len(s.key) > maxKeyBytes {
			b.WriteString("…")
		} else {
			b.WriteString(s.key.Text())
		}
	}
	return b.String()
}

// Leaves yields every key, string and number under v, in one pass. It
// passes over the values in skip, which must have come from v.
func (v Value) Leaves(skip ...Value) iter.Seq[*Leaf] {
	return func(yield func(*Leaf) bool) {
		l := &Leaf{steps: make([]step, 0, 8)}
		for i := 0; i < len(v); {
			end := i + 1
			if n := skipped(v[i:], skip); n > 0 {
				i += n
				continue
			}
			switch c := v[i]; {
			case c == '{' || c == '[':
				l.steps = append(l.steps, step{object: c == '{'})
			case c == '}' || c == ']':
				l.steps = l.steps[:len(l.steps)-1]
			case c == ',':
				top := &l.steps[len(l.steps)-1]
				top.key = nil
				top.index++
			case !isFiller(c):
				end = valueEnd(v, i)
				l.Raw, l.IsKey = v[i:end], false
				if n := len(l.steps) - 1; n >= 0 && l.steps[n].object && l.steps[n].key == nil {
					l.steps[n].key, l.IsKey = l.Raw, true
				}
				if kind := l.Raw.Kind(); (kind == String || kind == Number) && !yield(l) {
					return
				}
			}
			i = end
		}
	}
}

// skipped returns the length of the value in skip that rest starts with, or 0.
func skipped(rest Value, skip []Value) int {
	for _, s := range skip {
		if len(s) > 0 && &s[0] == &rest[0] {
			return len(s)
		}
	}
	return 0
}
