package guard

import (
	"regexp"
	"sync"
)

// lazyPattern compiles an expression when it is first used, and so not while a client waits for us to start.
func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
