package guard

import (
	"hash/maphash"
	"sync"

	"stockade.example/stockade/internal/guard/policy"
)

// maxClaims bounds the memory that servers can fill by listing tools.
const maxClaims = 100_000

// claimsMemory carries what a tool's definition claimed over to calls of that tool.
type claimsMemory struct {
	mu    sync.Mutex
	tools map[uint64]policy.Claims
}

var claimsSeed = maphash.MakeSeed()

func claimsKey(e Event) uint64 {
	return maphash.Comparable(claimsSeed, [...]string{e.Session, e.Server, e.Tool})
}

func (c *claimsMemory) remember(e Event, claims policy.Claims) {
	if e.Session == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tools == nil || len(c.tools) >= maxClaims {
		c.tools = map[uint64]policy.Claims{}
	}
	c.tools[claimsKey(e)] = claims
}

func (c *claimsMemory) recall(e Event) policy.Claims {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tools[claimsKey(e)]
}
