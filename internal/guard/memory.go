package guard

import (
	"hash/maphash"
	"maps"
	"sync"

	"stockade.example/stockade/internal/guard/policy"
)

// maxTools bounds the memory that servers can fill by listing tools.
const maxTools = 100_000

// maxShownBytes bounds the definitions that are kept whole until they can be verified.
const maxShownBytes = 32 << 20

type definition struct {
	claims policy.Claims
	// listed means that this process has seen the definition.
	listed bool
	// withheld is the rule by which the tool was found to be poisoned, if it was.
	withheld string
	// pinned is nil until the store has been asked about the tool.
	pinned *standing
}

func (d definition) shownBytes() int {
	if d.pinned == nil || d.pinned.shown == nil {
		return 0
	}
	return len(d.pinned.shown.JSON)
}

// toolMemory carries what was learned from a tool's definition over to calls of that tool.
type toolMemory struct {
	mu         sync.Mutex
	tools      map[uint64]definition
	shownBytes int
}

var toolSeed = maphash.MakeSeed()

func toolKey(e Event) uint64 {
	return maphash.Comparable(toolSeed, [...]string{e.Session, e.Server, e.Tool})
}

func (c *toolMemory) remember(e Event, d definition) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.put(e, d)
}

// revise records what a call found out, unless a newer definition has come in the meantime.
func (c *toolMemory) revise(e Event, was, is *standing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if d := c.tools[toolKey(e)]; d.pinned == was {
		d.pinned = is
		c.put(e, d)
	}
}

func (c *toolMemory) put(e Event, d definition) {
	if e.Session == "" {
		return
	}
	if len(c.tools) >= maxTools {
		// A flood of harmless tools must not push a poisoned one out. The store knows of the changed ones.
		maps.DeleteFunc(c.tools, func(_ uint64, d definition) bool {
			if d.withheld == "" {
				c.shownBytes -= d.shownBytes()
			}
			return d.withheld == ""
		})
	}
	if c.tools == nil || len(c.tools) >= maxTools {
		c.tools, c.shownBytes = map[uint64]definition{}, 0
	}
	key := toolKey(e)
	c.shownBytes -= c.tools[key].shownBytes()
	if c.shownBytes+d.shownBytes() > maxShownBytes {
		abridged := *d.pinned
		abridged.shown = new(abridged.shown.Abridged())
		d.pinned = &abridged
	}
	c.shownBytes += d.shownBytes()
	c.tools[key] = d
}

func (c *toolMemory) recall(e Event) definition {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tools[toolKey(e)]
}
