package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// benchProgress keeps a count on one line of w, if that is a terminal.
func benchProgress(w io.Writer, total int) (step, erase func()) {
	if f, ok := w.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		return func() {}, func() {}
	}
	const width = 30
	var mu sync.Mutex
	done := 0
	line := func() string {
		return fmt.Sprintf("[%-*s] %d/%d", width, strings.Repeat("=", width*done/total), done, total)
	}
	fmt.Fprint(w, line())
	step = func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		fmt.Fprint(w, "\r", line())
	}
	return step, func() { fmt.Fprint(w, "\r", strings.Repeat(" ", len(line())), "\r") }
}
