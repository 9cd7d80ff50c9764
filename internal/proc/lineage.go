package proc

import (
	"crypto/sha256"
	"fmt"
	"os"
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
