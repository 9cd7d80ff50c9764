package web

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gobwas/ws"
)

// A message is a whole one, unmasked and decompressed, or a control frame.
type message struct {
	op   ws.OpCode
	data []byte
}

// A violation is a peer's fault that ends its connection, with the code that says so.
type violation struct {
	code ws.StatusCode
	error
}

// A messageReader puts one peer's frames together.
type messageReader struct {
	in io.Reader
	// side is ours, towards that peer.
	side     ws.State
	deflates bool
	limit    int
	// grow is told that a message is about to pass smallBody, and may wait.
	grow func() error

	begun   ws.Header // of the first fragment, if the message is unfinished
	partial bytes.Buffer
	// window is the end of what has been decompressed, to which the next message may refer.
	window []byte
	// unread is the payload of a frame that was refused by its header.
	unread int64
}

// next returns a message, or a control frame that comes before its end.
func (r *messageReader) next() (message, error) {
	for {
		h, err := ws.ReadHeader(r.in)
		if errors.Is(err, ws.ErrHeaderLengthMSB) {
			return message{}, violation{ws.StatusProtocolError, err}
		} else if err != nil {
			return message{}, err
		}
		if err := r.check(h); err != nil {
			r.unread = h.Length
			return message{}, err
		}
		if h.OpCode.IsControl() {
			var payload bytes.Buffer
			if err = r.payload(&payload, h); err == nil && h.OpCode == ws.OpClose && h.Length == 1 {
				err = violation{ws.StatusProtocolError, errors.New("a close frame has half a code")}
			}
			return message{h.OpCode, payload.Bytes()}, err
		}
		if h.OpCode != ws.OpContinuation {
			r.begun = h
		}
		if err := r.payload(&r.partial, h); err != nil {
			return message{}, err
		}
		if h.Fin {
			m, compressed := message{r.begun.OpCode, r.partial.Bytes()}, r.begun.Rsv1()
			if r.begun, r.partial = (ws.Header{}), (bytes.Buffer{}); compressed {
				m.data, err = r.inflate(m.data)
			}
			return m, err
		}
	}
}

func (r *messageReader) check(h ws.Header) error {
	state := r.side
	if r.begun.OpCode != ws.OpContinuation {
		state = state.Set(ws.StateFragmented)
	}
	if r.deflates && h.Rsv == ws.Rsv(true, false, false) && (h.OpCode == ws.OpText || h.OpCode == ws.OpBinary) {
		state = state.Set(ws.StateExtended)
	}
	if err := ws.CheckHeader(h, state); err != nil {
		return violation{ws.StatusProtocolError, err}
	}
	switch room := int64(r.limit - r.partial.Len()); {
	case h.OpCode.IsControl():
	case h.Length > room:
		return r.tooLarge()
	case int64(r.partial.Len())+h.Length > smallBody:
		return r.grow()
	}
	return nil
}

func (r *messageReader) tooLarge() error {
	return violation{ws.StatusMessageTooBig, fmt.Errorf("a message is larger than limits.body_bytes, %d", r.limit)}
}

// payload takes memory as bytes come, and not on the header's word.
func (r *messageReader) payload(into *bytes.Buffer, h ws.Header) error {
	start := into.Len()
	_, err := io.CopyN(into, r.in, h.Length)
	if h.Masked {
		ws.Cipher(into.Bytes()[start:], h.Mask, 0)
	}
	return err
}

const (
	// deflateTail is what a sender leaves off (RFC 7692, 7.2.2), and an empty last block.
	deflateTail = "\x00\x00\xff\xff\x01\x00\x00\xff\xff"
	windowBytes = 32 << 10
	// maxStreams bounds the last blocks in a message, each of which costs a copy of the window.
	maxStreams = 16
)

func (r *messageReader) inflate(data []byte) ([]byte, error) {
	in := bytes.NewReader(append(data, deflateTail...))
	var out bytes.Buffer
	for range maxStreams {
		start, stream := out.Len(), flate.NewReaderDict(in, r.window)
		_, err := io.CopyN(&out, stream, int64(min(smallBody, r.limit+1-start)))
		if err == nil && out.Len() <= r.limit {
			if err := r.grow(); err != nil {
				return nil, err
			}
			_, err = io.CopyN(&out, stream, int64(r.limit+1-out.Len()))
		}
		if out.Len() > r.limit {
			return nil, r.tooLarge()
		} else if !errors.Is(err, io.EOF) {
			return nil, violation{ws.StatusInvalidFramePayloadData, fmt.Errorf("a message cannot be decompressed: %w", err)}
		}
		fresh := out.Bytes()[max(start, out.Len()-windowBytes):]
		r.window = append(slices.Delete(r.window, 0, max(len(r.window)+len(fresh)-windowBytes, 0)), fresh...)
		if in.Len() <= len(deflateTail)+1 {
			return out.Bytes(), nil
		}
	}
	return nil, violation{ws.StatusInvalidFramePayloadData, fmt.Errorf("a message holds more than %d compressed streams", maxStreams)}
}

// drain reads on to the peer's close frame. To hang up on unread bytes could cost the peer ours.
func (r *messageReader) drain() {
	r.partial = bytes.Buffer{}
	for h := (ws.Header{Length: r.unread}); ; {
		_, err := io.CopyN(io.Discard, r.in, h.Length)
		if err != nil || h.OpCode == ws.OpClose {
			return
		}
		if h, err = ws.ReadHeader(r.in); err != nil {
			return
		}
	}
}
