package web

import (
	"bytes"
	"errors"
	"io"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/serve"
)

// watchRest cuts off an upload whose padding hid that it is MCP, before the server has a whole message.
func (x *exchange) watchRest(upload *body) error {
	if upload.whole || len(upload.plain) == 0 || x.WatchMCP == nil || x.decision.Verbatim || x.Guard.Policy().Observe {
		return nil
	}
	rest := watchedReader{x: x, in: upload.decoded, watch: x.WatchMCP()}
	switch _, possible := rest.watch(upload.plain); { // IsMCP has passed this much
	case !possible:
	case !upload.encoded():
		upload.decoded = rest
	case len(upload.decoder.names) > 1: // no lag would cover what the inner layers can hold
		return x.refuseMalformed("the upload is JSON past limits.body_bytes, and is compressed more than once; compress it once")
	default:
		upload.decoder.limit = max(upload.decoder.limit, 2*decoderLag)
		upload.onward = &laggingReader{decoder: upload.decoder, decoded: rest, patience: x.Patience, expanded: int64(len(upload.plain))}
	}
	return nil
}

func (x *exchange) refuseMalformed(why string) error {
	return refusal{x.decide(guard.Event{Kind: guard.Malformed, Session: serve.Session(x.r.Context()), Fault: errors.New(why)})}
}

type watchedReader struct {
	x     *exchange
	in    io.Reader
	watch func(part []byte) (found, possible bool)
}

func (r watchedReader) Read(b []byte) (int, error) {
	n, err := r.in.Read(b)
	if found, _ := r.watch(b[:n]); found {
		return 0, r.x.refuseMalformed("the upload is MCP, and names its method only past limits.body_bytes; send MCP's headers with it")
	}
	return n, err
}

// decoderLag is more than any decompressor keeps back of what it has been given: a window of deflate, or a block of Zstandard.
const decoderLag = 256 << 10

// A laggingReader gives out a compressed body as it came, each part once all that it expands to has been read.
type laggingReader struct {
	decoder  *decoder
	decoded  io.Reader
	patience time.Duration

	ready            bytes.Reader
	ended            bool
	passed, expanded int64
}

func (r *laggingReader) Read(b []byte) (int, error) {
	for r.ready.Len() == 0 && !r.ended {
		if err := r.advance(); errors.As(err, new(refusal)) {
			return 0, err
		} else if err != nil {
			return 0, uploadError(err, r.patience)
		}
	}
	return r.ready.Read(b)
}

func (r *laggingReader) advance() error {
	d := r.decoder
	cleared := d.digested
	n, err := io.CopyN(io.Discard, r.decoded, decoderLag)
	if r.ended = errors.Is(err, io.EOF); r.ended {
		cleared = len(d.raw)
	} else if err != nil {
		return err
	}
	if r.expanded += n; r.expanded > bombRatio*(r.passed+int64(len(d.raw))) {
		return errBomb
	}
	r.ready.Reset(d.raw[:cleared])
	r.passed += int64(cleared)
	d.raw, d.digested = d.raw[cleared:], d.digested-cleared
	return nil
}
