package web

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

const maxEncodings = 3

func decompressor(name string) func(*bufio.Reader) (io.Reader, error) {
	switch name {
	case "gzip", "x-gzip":
		return func(in *bufio.Reader) (io.Reader, error) { return gzip.NewReader(in) }
	case "deflate":
		return func(in *bufio.Reader) (io.Reader, error) {
			// Some servers leave off the zlib wrapper that the name calls for.
			if head, _ := in.Peek(2); len(head) == 2 && head[0]&0xf == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
				return zlib.NewReader(in)
			}
			return flate.NewReader(in), nil
		}
	case "br":
		return func(in *bufio.Reader) (io.Reader, error) { return brotli.NewReader(in), nil }
	case "zstd":
		// With no concurrency it starts no goroutine, and needs no closing. The window is that of RFC 9659.
		return func(in *bufio.Reader) (io.Reader, error) {
			return zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
		}
	}
	return nil
}

// encodings returns a message's, in the order in which they were applied.
func encodings(h http.Header) (names []string) {
	for _, list := range h["Content-Encoding"] {
		for name := range strings.SplitSeq(strings.ToLower(list), ",") {
			// Charsets are put here by mistake.
			if name = strings.TrimSpace(name); !slices.Contains([]string{"", "identity", "none", "utf-8"}, name) {
				names = append(names, name)
			}
		}
	}
	// Text can be read through this framing, but compressed data cannot.
	if !slices.ContainsFunc(names, func(name string) bool { return name != "aws-chunked" }) {
		return nil
	}
	return names
}

// keepReadableEncodings stops a client from asking for what we could not inspect.
func keepReadableEncodings(h http.Header) {
	asked := strings.Split(strings.Join(h["Accept-Encoding"], ","), ",")
	kept := slices.DeleteFunc(slices.Clone(asked), func(item string) bool {
		name, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(item)), ";")
		return name != "" && name != "identity" && decompressor(name) == nil
	})
	if len(kept) < len(asked) {
		h.Set("Accept-Encoding", strings.TrimSpace(strings.Join(append(kept, " identity"), ",")))
	}
}

// A decoder decompresses a body, and keeps the bytes that came.
type decoder struct {
	raw []byte
	// digested is how much of raw had been used up when more was last asked for.
	digested int
	// forget stops the keeping, once the body is sure to go on decompressed.
	forget atomic.Bool

	source io.Reader
	names  []string
	limit  int
	layers []*bufio.Reader
	out    io.Reader
}

// newDecoder returns nil for encodings that it cannot undo.
func newDecoder(source io.Reader, names []string, limit int) *decoder {
	if len(names) > maxEncodings || slices.ContainsFunc(names, func(name string) bool { return decompressor(name) == nil }) {
		return nil
	}
	return &decoder{source: source, names: names, limit: limit}
}

// consumed is how many bytes have been decompressed.
func (d *decoder) consumed() int { return len(d.raw) - d.layers[0].Buffered() }

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(b []byte) (int, error) { return f(b) }

func (d *decoder) keep(b []byte) (int, error) {
	if d.forget.Load() {
		return d.source.Read(b)
	}
	if len(d.raw) > 2*d.limit {
		return 0, errors.New("its compression yields next to nothing")
	}
	d.digested = len(d.raw)
	n, err := d.source.Read(b)
	d.raw = append(d.raw, b[:n]...)
	return n, err
}

func (d *decoder) Read(b []byte) (n int, err error) {
	// Opening a layer reads its header, so that waits until now.
	if d.out == nil {
		var out io.Reader = readerFunc(d.keep)
		for _, name := range slices.Backward(d.names) {
			layer := bufio.NewReader(out)
			if out, err = decompressor(name)(layer); err != nil {
				return 0, err
			}
			d.layers = append(d.layers, layer)
		}
		d.out = out
	}
	if n, err = d.out.Read(b); !errors.Is(err, io.EOF) {
		return n, err
	}
	// Bytes after the end would go on unread.
	for _, layer := range d.layers {
		if rest, err := layer.Peek(1); len(rest) > 0 {
			return n, fmt.Errorf("bytes follow the end of its %s data", strings.Join(d.names, " and "))
		} else if !errors.Is(err, io.EOF) {
			return n, err
		}
	}
	return n, io.EOF
}
