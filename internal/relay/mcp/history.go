package mcp

import (
	"crypto/rand"
	"crypto/sha256"
	"sync"

	"stockade.example/stockade/internal/guard"
)

// A history is what outlasts a request. Over HTTP with no session, each request
// is a conversation of its own, since ids may repeat, and they share one history.
type history struct {
	// prefix starts our own ids and request states. The server never sees it.
	prefix string
	rounds recent[string, *round] // by our request state
	pauses recent[pause, *guard.Cause]
	tasks  recent[string, task]
	issued recent[[sha256.Size]byte, struct{}] // the server's handles, in the proxy

	mu      sync.Mutex
	pages   pages
	roots   []string            // the folders that the client has offered
	mirrors map[string][]mirror // by tool
}

func newHistory() *history {
	return &history{
		prefix: ownMark + rand.Text() + "-",
		rounds: recent[string, *round]{limit: maxStates, life: stateLife},
		pauses: recent[pause, *guard.Cause]{limit: maxStates, life: stateLife},
		tasks:  recent[string, task]{limit: maxTasks},
		issued: recent[[sha256.Size]byte, struct{}]{limit: maxStates},
	}
}
