package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

var copyBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// pass sends a reply: its start, and then any rest as that comes.
func (x *exchange) pass(r *http.Response, start []byte, rest io.Reader) error {
	x.begin(r)
	if err := x.write(start, rest != nil && r.ContentLength != 0 || len(r.Trailer) > 0); err != nil {
		return err
	}
	if rest != nil {
		if err := x.copy(rest); err != nil {
			return err
		}
	}
	x.passTrailers(r)
	return nil
}

func (x *exchange) passTrailers(r *http.Response) {
	for name, values := range r.Trailer {
		if len(values) > 0 {
			x.w.Header()[http.TrailerPrefix+name] = values
		}
	}
}

func (x *exchange) copy(in io.Reader) error {
	buffer, _ := copyBuffers.Get().(*[32 << 10]byte)
	defer copyBuffers.Put(buffer)
	for {
		n, err := in.Read(buffer[:])
		if err := x.write(buffer[:n], err == nil); err != nil {
			return err
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (x *exchange) begin(r *http.Response) {
	h := x.w.Header()
	for name, values := range r.Header {
		h[name] = append(h[name], values...)
	}
	if _, ok := h["Content-Type"]; !ok {
		h["Content-Type"] = nil // or Go would guess one
	}
	x.answered = true
	x.w.WriteHeader(r.StatusCode)
}

// write gives the client a fixed time to take each part.
func (x *exchange) write(data []byte, flush bool) error {
	const part = 256 << 10
	defer x.client.SetWriteDeadline(time.Time{}) //nolint:errcheck // a failure shows at the next write
	for first := true; first || len(data) > 0; first = false {
		_ = x.client.SetWriteDeadline(time.Now().Add(2 * x.Patience))
		n := min(len(data), part)
		if _, err := x.w.Write(data[:n]); err != nil && n > 0 {
			return fmt.Errorf("the client is not reading: %w", err)
		}
		data = data[n:]
	}
	if flush {
		return x.client.Flush()
	}
	return nil
}
