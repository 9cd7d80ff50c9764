package web

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"strings"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// judgeMessage puts one of the many that a stream sends to the guard.
func (x *exchange) judgeMessage(body strictjson.Value, unread string, trail *guard.Trail) error {
	e := x.event(guard.HTTPRequest, strictjson.NewObject(strictjson.Member{Name: "body", Value: body}))
	e.Part, e.Trail, e.Unread = true, trail, unread
	if d := x.decide(e); d.Verdict.Refuses() && !x.decision.Verbatim {
		return refusal{d}
	}
	return nil
}

// refuseMCP stops a message of a stream that would get round the rules for tools.
func (x *exchange) refuseMCP(data []byte) error {
	if x.IsMCP == nil || x.decision.Verbatim || x.Guard.Policy().Observe || !x.IsMCP(&http.Request{Method: http.MethodPost}, data) {
		return nil
	}
	return x.refuseMalformed("MCP is guarded only over HTTP and stdio; wrap a bridge with stockade mcp")
}

func declaresGRPC(h http.Header) bool { return strings.HasPrefix(contentType(h), "application/grpc") }

func streamsGRPC(r *http.Request) bool {
	return declaresGRPC(r.Header) && r.ProtoMajor > 1 && r.ContentLength < 0 && len(encodings(r.Header)) == 0
}

var errNotGRPC = failure{http.StatusBadRequest, errors.New("the request's body is not gRPC, as its Content-Type says")}

// A grpcReader gives out a call's messages as each is judged, and a long one in parts.
type grpcReader struct {
	x     *exchange
	in    io.Reader
	left  int64 // of the message that is being read
	ready bytes.Buffer
	trail guard.Trail
}

func (r *grpcReader) Read(b []byte) (int, error) {
	if r.ready.Len() == 0 {
		if err := r.next(); err != nil {
			r.ready.Reset()
			return 0, err
		}
	}
	return r.ready.Read(b)
}

func (r *grpcReader) next() error {
	if r.left == 0 {
		var prefix [5]byte // whether it is compressed, and its length
		if _, err := io.ReadFull(r.in, prefix[:]); err != nil {
			return err
		} else if prefix[0] > 1 {
			return errNotGRPC
		}
		r.left = int64(binary.BigEndian.Uint32(prefix[1:]))
		r.ready.Write(prefix[:])
	}
	start, size := r.ready.Len(), min(r.left, smallBody)
	if _, err := io.CopyN(&r.ready, r.in, size); errors.Is(err, io.EOF) {
		return errNotGRPC
	} else if err != nil || size == 0 {
		return err
	}
	r.left -= size
	if err := r.x.refuseMCP(r.ready.Bytes()); err != nil {
		return err
	}
	// The call as a whole has already been judged as opaque.
	upload := uploadReader{spare: r.x.limit}
	return r.x.judgeMessage(upload.value(r.ready.Bytes()[start:], nil), "", &r.trail)
}
