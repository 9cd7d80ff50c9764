package proc

import (
	"fmt"
	"os"
	"strings"
)

// Inherited returns a variable from the nearest ancestor that was started with it, or "".
func Inherited(name string) string {
	for _, a := range ancestors()[1:] {
		environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", a.id)) // another user's is closed
		for entry := range strings.SplitSeq(string(environ), "\x00") {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
	}
	return ""
}
