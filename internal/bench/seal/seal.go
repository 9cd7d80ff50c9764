// Package seal gives the bench a network with no way out, and confines the
// targets that run in it.
//
// A parent prepares a worker with Command. The worker calls Enter before all
// else, and starts each target with proc.StartAfter and Confine. Only Linux
// has seals; elsewhere every function returns an *Error that says so.
package seal

// Config says what a seal holds.
type Config struct {
	Dir      string // a private scratch folder, which Enter leaves as it found it
	Roots    []byte // PEM of the fixtures' CA; if nil, the machine's authorities stay
	Metadata bool   // whether cloud metadata addresses are local like all others
}

// A Part is one thing that a seal needs from the machine.
type Part string

// The parts, in the order in which a seal uses them.
const (
	Platform         Part = "platform_linux"
	UserNamespaces   Part = "user_namespaces"
	NetworkNamespace Part = "network_namespace"
	Mounts           Part = "mounts"
	Landlock         Part = "landlock"
	Seccomp          Part = "seccomp"
)

// An Error says which part of a seal cannot be had.
type Error struct {
	Part  Part
	Cause string
	Fix   string
}

func (e *Error) Error() string { return e.Cause + "; " + e.Fix }
