package audit

import (
	"cmp"
	"slices"
	"strings"
)

// Context is what a decision rested on beside its arguments, so that a policy
// can be learned from it, and another tried on it.
type Context struct {
	// Waived is the verdict that a policy which only observes did not enforce.
	Waived string `json:"waived,omitempty"`
	// Call is the ID of the call that a result answers, or that this one resumes.
	Call uint64 `json:"call,omitzero"`
	// Settings tells apart policies that inspect differently.
	Settings string `json:"settings,omitempty"`
	// Remote means that the server is on another machine.
	Remote bool `json:"remote,omitzero"`
	// Part means that the event is one of the many pieces of a stream.
	Part bool `json:"part,omitzero"`
	// Claims are what the tool's definition said that bears on its manifest.
	Claims []string `json:"claims,omitempty"`
	// Dirs are the folders from which a relative path might start.
	Dirs []string `json:"dirs,omitempty"`
	// Files names the arguments that were taken for files.
	Files []string `json:"files,omitempty"`
	// Hosts are all that the event may reach. An empty one could not be made out.
	Hosts []string `json:"hosts,omitempty"`
	// Destinations are the hosts on which the policy ruled.
	Destinations []Destination `json:"destinations,omitempty"`
	// Abridged names the parts of the record that are not as they were sent: PartTool, PartDirs,
	// PartHosts, or a dotted name under "arguments". One that ends in * has lost keys or elements too.
	Abridged []string `json:"abridged,omitempty"`
}

// The parts that Abridged can name.
const (
	PartTool      = "tool"
	PartDirs      = "dirs"
	PartHosts     = "hosts"
	PartArguments = "arguments"
)

// A Destination is a host, with its port if it has one, and where the event names it.
type Destination struct {
	Path string `json:"path"`
	// Host is empty if it could not be made out.
	Host string `json:"host"`
	// Rule is the one that did not allow it, if any.
	Rule string `json:"rule,omitempty"`
}

// Hides reports whether any of a part, such as "arguments.edits.file", is not as it was sent.
func (c Context) Hides(part string) bool {
	return slices.ContainsFunc(c.Abridged, func(lost string) bool {
		lost = strings.TrimSuffix(lost, ".*")
		return lost == part || strings.HasPrefix(part, lost+".") || strings.HasPrefix(lost, part+".")
	})
}

// HidesKeys reports whether the arguments had keys that the record lacks.
func (c Context) HidesKeys() bool {
	return slices.ContainsFunc(c.Abridged, func(lost string) bool { return strings.HasSuffix(lost, ".*") })
}

// Enforced returns the verdict that the policy would have enforced, whether or not it only observed.
func (r Record) Enforced() string { return cmp.Or(r.Waived, r.Verdict) }
