package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
)

const (
	// A body past smallBody waits its turn.
	smallBody   = 256 << 10
	largeBodies = 32
	// Honest text seldom shrinks to a hundredth.
	bombRatio = 200
)

var errBomb = fmt.Errorf("expands to more than %d times its size and past limits.body_bytes, as a compression bomb does", bombRatio)

type turns chan struct{}

func newTurns() turns { return make(turns, largeBodies) }

// A body is the start of one, or all of it, both as it came and decompressed.
type body struct {
	// plain is what has been read, decompressed.
	plain []byte
	whole bool
	// unknownEncoding is a Content-Encoding that we cannot undo.
	unknownEncoding bool

	source  io.Reader // the rest, as it comes
	decoded io.Reader // the rest, decompressed
	decoder *decoder  // nil if there is nothing to undo
	onward  io.Reader // if set, what stream returns
	length  int64
	limit   int
	turns   turns
	hasTurn bool
}

func newBody(source io.Reader, h http.Header, length int64, limit int, t turns) *body {
	b := &body{source: source, decoded: source, length: length, limit: limit, turns: t}
	if names := encodings(h); len(names) > 0 && length != 0 {
		b.decoder = newDecoder(source, names, limit)
		if b.unknownEncoding = b.decoder == nil; !b.unknownEncoding {
			b.decoded = b.decoder
		}
	}
	return b
}

func (b *body) encoded() bool { return b.decoder != nil }

// raw returns what has been read, as it came.
func (b *body) raw() []byte {
	if b.encoded() {
		return b.decoder.raw
	}
	return b.plain
}

// rest returns what has not been read, as it comes.
func (b *body) rest() io.Reader {
	if b.encoded() {
		return b.source
	}
	return b.decoded
}

// stream returns the whole body, as it came.
func (b *body) stream() io.Reader {
	if b.onward != nil {
		return b.onward
	}
	return io.MultiReader(bytes.NewReader(b.raw()), b.rest())
}

// errEnough and errPaused end fill early, and are no faults.
var (
	errEnough = errors.New("enough has been read")
	errPaused = errors.New("the sender has paused")
)

// fill reads to the end or the limit. Read, if not nil, stands in for reading decoded.
func (b *body) fill(ctx context.Context, read func([]byte) (int, error)) error {
	if read == nil {
		read = b.decoded.Read
	}
	if b.length > 0 {
		b.plain = slices.Grow(b.plain, int(min(b.length+1, smallBody)))
	}
	for len(b.plain) <= b.limit {
		if len(b.plain) > smallBody && !b.hasTurn {
			select {
			case b.turns <- struct{}{}:
				b.hasTurn = true
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if len(b.plain) == cap(b.plain) {
			b.plain = slices.Grow(b.plain, b.step())
		}
		n, err := read(b.plain[len(b.plain):cap(b.plain)])
		b.plain = b.plain[:len(b.plain)+n]
		if b.whole = errors.Is(err, io.EOF) && len(b.plain) <= b.limit; b.whole || errors.Is(err, errEnough) {
			return nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	if b.encoded() && len(b.plain) > bombRatio*b.decoder.consumed() {
		return errBomb
	}
	return nil
}

// step is how much room to add. A large body takes long steps, since each leaves a copy behind.
func (b *body) step() int {
	have := len(b.plain)
	step := max(have, 4<<10)
	if b.hasTurn {
		step = 7 * have
	}
	if left := b.length + 1 - int64(have); left > 0 && !b.encoded() {
		step = int(min(int64(step), left))
	}
	return min(step, b.limit+1-have)
}

// release gives up the body's turn.
func (b *body) release() {
	if b.hasTurn {
		b.hasTurn = false
		<-b.turns
	}
}
