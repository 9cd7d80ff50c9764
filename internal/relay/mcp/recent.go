package mcp

import (
	"slices"
	"sync"
	"time"
)

// recent keeps the newest values, each for a while. It is safe for concurrent use.
type recent[K comparable, V any] struct {
	limit int
	life  time.Duration // 0 for no end

	mu      sync.Mutex
	entries []entry[K, V] // oldest first; a key may repeat
}

type entry[K comparable, V any] struct {
	key   K
	value V
	added time.Time
}

func (r *recent[K, V]) put(key K, value V) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.entries) >= r.limit {
		r.entries = slices.Delete(r.entries, 0, 1)
	}
	r.entries = append(r.entries, entry[K, V]{key, value, time.Now()})
}

// get returns a key's newest value, and take also forgets it.
func (r *recent[K, V]) get(key K) (V, bool)  { return r.find(key, false) }
func (r *recent[K, V]) take(key K) (V, bool) { return r.find(key, true) }

func (r *recent[K, V]) find(key K, forget bool) (none V, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, e := range slices.Backward(r.entries) {
		if e.key == key && (r.life == 0 || time.Since(e.added) < r.life) {
			if forget {
				r.entries = slices.Delete(r.entries, i, i+1)
			}
			return e.value, true
		}
	}
	return none, false
}
