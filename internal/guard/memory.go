package guard

import (
	"hash/maphash"
	"maps"
	"sync"

	"stockade.example/stockade/internal/guard/policy"
)

// maxTools bounds the memory that servers can fill by listing tools.
const maxTools = 100_000

type definition struct {
	claims policy.Claims
	// withheld is the rule by which the tool was found to be poisoned, if it was.
	withheld string
}

// toolMemory carries what was learned from a tool's definition over to calls of that tool.
type toolMemory struct {
	mu    sync.Mutex
	tools map[uint64]definition
}

var toolSeed = maphash.MakeSeed()

func toolKey(e Event) uint64 {
	return maphash.Comparable(toolSeed, [...]string{e.Session, e.Server, e.Tool})
}

func (c *toolMemory) remember(e Event, d definition) {
	if e.Session == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.tools) >= maxTools {
		// A flood of harmless tools must not push a poisoned one out.
		maps.DeleteFunc(c.tools, func(_ uint64, d definition) bool { return d.withheld == "" })
	}
	if c.tools == nil || len(c.tools) >= maxTools {
		c.tools = map[uint64]definition{}
	}
	c.tools[toolKey(e)] = d
}

func (c *toolMemory) recall(e Event) definition {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tools[toolKey(e)]
}
