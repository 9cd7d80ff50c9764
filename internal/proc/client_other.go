//go:build unix && !linux && !darwin

package proc

// Elsewhere, the client is taken to be the parent.
func findAncestor(int) (ancestor, bool) { return ancestor{}, false }
func (ancestor) wraps() bool            { return false }
func machine() string                   { return hostname() }
