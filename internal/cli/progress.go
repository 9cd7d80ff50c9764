package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// A progressBar keeps to one line of a terminal, and draws nothing elsewhere.
type progressBar struct {
	terminal io.Writer
	line     string
}

func newProgressBar(w io.Writer) *progressBar {
	if f, ok := w.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		w = io.Discard
	}
	return &progressBar{terminal: w}
}

func (b *progressBar) draw(percent int, label string) {
	const width = 30
	line := fmt.Sprintf("[%-*s] %s", width, strings.Repeat("=", width*percent/100), label)
	if line != b.line {
		b.line = line
		fmt.Fprint(b.terminal, "\r", line)
	}
}

// share shows how much is done, of work whose units mean nothing to the user.
func (b *progressBar) share(done, total int) {
	percent := min(100*done/max(total, 1), 100)
	b.draw(percent, fmt.Sprintf("%3d%%", percent))
}

// count returns the function to call, from any goroutine, after each of total steps.
func (b *progressBar) count(total int) (step func()) {
	var mu sync.Mutex
	done := -1
	step = func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		b.draw(100*done/max(total, 1), fmt.Sprintf("%d/%d", done, total))
	}
	step()
	return step
}

func (b *progressBar) clear() {
	fmt.Fprint(b.terminal, "\r", strings.Repeat(" ", len(b.line)), "\r")
}
