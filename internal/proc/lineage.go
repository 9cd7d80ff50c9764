package proc

import (
	"crypto/sha256"
	"fmt"
	"os"
	"sync"
)

const deepest = 32 // ids that were used again can form a loop

// ancestors lists this process and those that it descends from, nearest first.
func ancestors() []ancestor {
	self, ok := findAncestor(os.Getpid())
	if !ok {
		return []ancestor{{id: os.Getpid()}, {id: os.Getppid()}}
	}
	line := []ancestor{self}
	for a := self; len(line) < deepest; line = append(line, a) {
		parent, ok := findAncestor(a.parent)
		if !ok || parent.born > a.born { // a younger process has taken its id
			break
		}
		a = parent
	}
	return line
}

func (a ancestor) name() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %d", machine(), a.born))
	return fmt.Sprintf("pid-%d-%x", a.id, digest[:6])
}

// Lineage names this process and then its ancestors, nearest first, as Client would.
func Lineage() (names []string) {
	for _, a := range ancestors() {
		names = append(names, a.name())
	}
	return names
}

// Ended reports whether a process that Lineage named on this Machine is known to have gone.
func Ended(name string) bool {
	var id int
	if _, err := fmt.Sscanf(name, "pid-%d-", &id); err != nil {
		return false
	}
	_, visible := findAncestor(os.Getpid())
	a, ok := findAncestor(id)
	return visible && (!ok || a.name() != name)
}

// Machine is a short name for the place where process ids are counted: this boot of this host or container.
var Machine = sync.OnceValue(func() string {
	digest := sha256.Sum256([]byte(machine()))
	return fmt.Sprintf("%x", digest[:6])
})
