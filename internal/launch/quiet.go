package launch

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/term"
)

const mostHeld = 20 // lines

// Quiet returns a writer for diagnostics. If w is a terminal, which the agent
// may be drawing on, the writer keeps the last few lines until release.
func Quiet(w io.Writer) (_ io.Writer, release func()) {
	if f, ok := w.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		return w, func() {}
	}
	h := &held{to: w}
	return h, h.release
}

type held struct {
	to       io.Writer
	mu       sync.Mutex
	lines    [][]byte
	dropped  int
	released bool
}

func (h *held) Write(line []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.released {
		return h.to.Write(line)
	}
	if h.lines = append(h.lines, bytes.Clone(line)); len(h.lines) > mostHeld {
		h.lines, h.dropped = h.lines[1:], h.dropped+1
	}
	return len(line), nil
}

func (h *held) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.dropped > 0 {
		fmt.Fprintf(h.to, "stockade: %d earlier messages are not shown; the audit log has every decision\n", h.dropped)
	}
	fmt.Fprintf(h.to, "%s", bytes.Join(h.lines, nil))
	h.released = true
}
