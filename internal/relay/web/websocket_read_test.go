package web

import (
	"bytes"
	"testing"

	"github.com/gobwas/ws"
)

func FuzzMessageReader(f *testing.F) {
	f.Add([]byte("\x01\x02he\x89\x00\x80\x03llo\x88\x02\x03\xe8"))
	f.Add([]byte("\xc1\x07\xf2\x48\xcd\xc9\xc9\x07\x00\xc1\x05\xf2\x00\x11\x00\x00"))
	f.Add([]byte("\x82\x7f\x7f\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, frames []byte) {
		const limit = 1000
		r := messageReader{in: bytes.NewReader(frames), side: ws.StateClientSide, deflates: true, limit: limit, grow: func() error { return nil }}
		for m, err := r.next(); err == nil; m, err = r.next() {
			if len(m.data) > limit || m.op == ws.OpContinuation || m.op.IsReserved() || len(r.window) > windowBytes {
				t.Fatalf("read %d bytes with the opcode %d, keeping %d", len(m.data), m.op, len(r.window))
			}
		}
		r.drain()
	})
}
