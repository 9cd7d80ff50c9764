package guard

import (
	"crypto/sha256"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/words"
)

// A Cause is what a call says about its result. Relays only carry it from one to the other.
type Cause struct {
	// taint is that of the result; Foreign means untrusted.
	taint shell.Taint
	// labelled means that the policy calls the tool or host private, and not just a file that it reads.
	labelled bool
	host     string // the only one that the call went to, unless it also read something private here
	// approved is the digest of the call, if a person let it through.
	approved    [sha256.Size]byte
	approvedFor []session.Ground
	call        uint64
	// card means that the call asks for an agent card.
	card bool
	// logged is the call's ID in the audit log, once it has one.
	logged *atomic.Uint64
}

// WantsWhole reports whether the result can be judged only in one piece, however slowly it comes.
func (c *Cause) WantsWhole() bool { return c != nil && c.card }

// plainVariables hold nothing worth stealing.
var plainVariables = words.NewSet(`path home user username logname shell pwd lang term editor tmpdir tz ci port hostname
	node_env gopath goroot java_home virtual_env pythonpath debug log_level`)

func (in *inspection) causeOf() *Cause {
	e, flows := in.event, in.policy.Flows
	c := &Cause{card: in.asksCard, logged: new(atomic.Uint64)}
	var read []string
	for _, f := range in.files {
		c.taint |= in.shownOf(f)
		if !f.written {
			read = append(read, f.path)
		}
	}
	for _, command := range in.commands {
		c.taint |= in.withCopies(command.Prints)
	}
	if len(in.hosts) == 1 && c.taint&^shell.Foreign == 0 {
		c.host = in.hosts[0].Name
	}
	if in.manifest.Has(policy.Environment) && !in.asksPlainVariable() {
		c.taint |= shell.Credentials
	}
	if c.labelled = flows.Private.Touch(in.use(nil)); c.labelled {
		c.taint |= shell.Private
	}
	remote := in.outward && (e.Kind == ToolCall || e.Kind == ToolResult) || len(in.hosts) > 0
	if remote && !c.labelled || flows.Untrusted.Touch(in.use(read)) {
		c.taint |= shell.Foreign
	}
	return c
}

var editingWords = words.NewSet(`edit editor replace patch insert`)

// shownOf returns the taint that a tool's result takes from a file which the call names.
func (in *inspection) shownOf(f namedFile) shell.Taint {
	switch name := words.Split(in.event.Tool); {
	case f.written && editingWords.Any(name): // it answers with the lines around its change
		return in.recallFile(f.path) & shell.Private
	case f.written:
		return 0
	case listingWords.Any(name) && in.manifest.ReadOnly && !in.outward && !contentKeys.Any(name) && !slices.Contains(name, "read"):
		return in.recallFile(f.path) & shell.Private
	}
	return in.fileTaint(f.path) &^ shell.Foreign
}

func (in *inspection) asksPlainVariable() bool {
	var plain []bool
	for leaf := range in.event.Arguments.Leaves() {
		if !leaf.IsKey {
			plain = append(plain, plainVariables[strings.ToLower(leaf.Raw.Head(32))])
		}
	}
	return len(plain) > 0 && !slices.Contains(plain, false)
}

// causeMemory holds the last call of each tool, for results that come without their cause.
type causeMemory struct {
	mu     sync.Mutex
	causes map[uint64]*Cause
}

const maxCauses = 10_000

func (m *causeMemory) keys(e Event) (ofTool, ofSession uint64) {
	return toolKey(e), maphash.String(toolSeed, e.Session)
}

func (m *causeMemory) remember(e Event, c *Cause) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.causes == nil || len(m.causes) >= maxCauses {
		m.causes = map[uint64]*Cause{}
	}
	ofTool, ofSession := m.keys(e)
	m.causes[ofTool], m.causes[ofSession] = c, c
}

func (m *causeMemory) recall(e Event) *Cause {
	m.mu.Lock()
	defer m.mu.Unlock()
	ofTool, ofSession := m.keys(e)
	if e.Tool == "" {
		return m.causes[ofSession]
	}
	return m.causes[ofTool]
}
