package guard

import (
	"hash/maphash"
	"sync"
)

const maxHiddenURLs = 10_000

// hiddenURLs are those that a request's record had to redact. The reply, and each message on a
// socket, comes with the same URL, which is not inspected again and in which no scan need find anything.
type hiddenURLs struct {
	mu sync.Mutex
	// When recent is full it becomes older, so that no URL is forgotten just after it was added.
	recent, older map[uint64]bool
}

func (m *hiddenURLs) add(url string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recent == nil || len(m.recent) >= maxHiddenURLs {
		m.recent, m.older = map[uint64]bool{}, m.recent
	}
	m.recent[maphash.String(toolSeed, url)] = true
}

func (m *hiddenURLs) has(url string) bool {
	key := maphash.String(toolSeed, url)
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.recent[key] || m.older[key]
}
