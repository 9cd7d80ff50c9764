// Package inspect holds what its inspectors share. An inspector takes text and
// returns findings: it gives no verdict and does no I/O.
package inspect

// Class is the kind of thing found.
type Class string

// The classes of finding.
const (
	Secret    Class = "secret"
	Injection Class = "injection"
	Shell     Class = "shell"
	Address   Class = "address"
	// These come from what a guard remembers, and no inspector finds them.
	Flow   Class = "flow"
	Drift  Class = "drift"
	Budget Class = "budget"
)

// A Finding is one thing of note in a text.
type Finding struct {
	Class Class
	Rule  string // such as "secret.github-token"
	// Start and End are the bytes of the text that hold it.
	Start, End int
	Score      float64 // 0 to 1
}
