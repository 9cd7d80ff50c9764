package serve

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"
)

// byteTime is the waiting that each byte of a body pays for, so a trickle under 100 bytes a second runs out.
const byteTime = 10 * time.Millisecond

// A pacedBody fails once its sender has kept us waiting too long. Time that we spend elsewhere does not count.
type pacedBody struct {
	io.ReadCloser
	control      *http.ResponseController
	most, credit time.Duration

	mu   sync.Mutex
	over bool // the connection's deadline is no longer ours to set
}

// pace replaces the request's body with a paced one. The handler calls done as it returns.
func pace(w http.ResponseWriter, r *http.Request, stall time.Duration) (done func()) {
	if r.Body == http.NoBody {
		return func() {}
	}
	b := &pacedBody{ReadCloser: r.Body, control: http.NewResponseController(w), most: stall, credit: stall}
	b.wait(stall) // the server itself reads a body that the handler leaves
	r.Body = b
	return b.end
}

func (b *pacedBody) Read(p []byte) (int, error) {
	start := time.Now()
	b.wait(b.credit)
	n, err := b.ReadCloser.Read(p)
	b.credit = min(b.most, b.credit-time.Since(start)+time.Duration(n)*byteTime)
	if err != nil {
		b.end()
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("the client sent the body too slowly: %w", os.ErrDeadlineExceeded)
	}
	return n, err
}

func (b *pacedBody) wait(d time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.over {
		_ = b.control.SetReadDeadline(time.Now().Add(d)) // the read reports a closed connection
	}
}

func (b *pacedBody) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.over = true
}
