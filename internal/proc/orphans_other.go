//go:build !linux

package proc

// AdoptOrphans does nothing: only Linux hands orphans to an ancestor.
func AdoptOrphans() error { return nil }

// EndOrphans has none to end.
func EndOrphans() {}
