package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"
)

// A patientReader gives a client a fixed time for each part of its body.
type patientReader struct {
	body     io.Reader
	patience time.Duration

	mu     sync.Mutex
	client *http.ResponseController // nil once the handler has returned
}

func (r *patientReader) Read(b []byte) (int, error) {
	r.setDeadline(time.Now().Add(r.patience))
	n, err := r.body.Read(b)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		r.setDeadline(time.Time{})
	}
	return n, err
}

func (r *patientReader) setDeadline(t time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client != nil {
		_ = r.client.SetReadDeadline(t)
	}
}

// detach must be called before the handler returns. If the upstream has answered
// early, the transport is still reading, and HTTP/2 panics at a late deadline.
func (r *patientReader) detach() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.client = nil
}

// A streamedUpload is a body that is still coming as it is sent on.
type streamedUpload struct {
	io.Reader
	from *http.Request
}

// Read wraps a refusal, since net/http compares a body's errors, and would panic on that type.
func (u streamedUpload) Read(b []byte) (int, error) {
	n, err := u.Reader.Read(b)
	if errors.As(err, new(refusal)) {
		err = fmt.Errorf("%w", err)
	}
	return n, err
}

// Close ends a read that is under way, which would hold back the end of an early answer. In HTTP/1 it could only wait for it.
func (u streamedUpload) Close() error {
	if u.from.ProtoMajor == 1 {
		return nil
	}
	return u.from.Body.Close()
}
