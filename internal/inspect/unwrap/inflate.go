package unwrap

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf8"
)

const (
	gzipMagic = "\x1f\x8b\x08"
	zlibMagic = 0x78 // deflate with the usual window
	// maxTrailer is the size of gzip's checksum and length; zlib has half.
	maxTrailer = 8

	// A stream is read in chunks, since it can be far larger than the
	// original. They overlap by more than a private key.
	minChunk     = 256 << 10
	chunkOverlap = 16 << 10
	// inflateDiscount is how many bytes are inflated for the work of visiting one.
	inflateDiscount = 8
)

// A stream is the state of a compressed layer.
type stream struct {
	input    bytes.Reader
	inflater io.Reader
	more     bool // another chunk follows this one
	resume   int  // where in this chunk the next must start
}

// isStream reports whether data starts with a usual gzip or zlib header.
func isStream(data []byte) bool {
	return len(data) > len(gzipMagic) && (string(data[:len(gzipMagic)]) == gzipMagic || data[0] == zlibMagic && isZlib(data))
}

// isZlib checks the header of RFC 1950, with any window and no dictionary.
func isZlib(data []byte) bool {
	return len(data) > 2 && data[0]&0x8f == 8 && data[1]&0x20 == 0 && binary.BigEndian.Uint16(data)%31 == 0
}

// gzipHeaderSize follows RFC 1952. It gives len(data) for a header cut short.
// The gzip package would refuse long names and wrong checksums, which other
// programs accept, and so let them hide the content.
func gzipHeaderSize(data []byte) int {
	const checksum, extra, name, comment = 2, 4, 8, 16
	flags, size := data[3], 10
	if flags&extra != 0 && len(data) >= size+2 {
		size += 2 + int(binary.LittleEndian.Uint16(data[size:]))
	}
	for _, field := range [...]byte{name, comment} {
		if flags&field != 0 && size < len(data) {
			length := bytes.IndexByte(data[size:], 0)
			if length < 0 {
				return len(data)
			}
			size += length + 1
		}
	}
	if flags&checksum != 0 {
		size += 2
	}
	return min(size, len(data))
}

// holdsPixels reports whether the zlib stream that follows before is declared
// as the pixels of a PNG or of an image in a PDF. Those are not text, and a
// plain screenshot expands as much as a bomb does.
func holdsPixels(before []byte) bool {
	if bytes.HasSuffix(before, []byte("IDAT")) {
		return true
	}
	const maxDictionary = 1024
	before = before[max(len(before)-maxDictionary, 0):]
	if !bytes.HasSuffix(before, []byte("stream\n")) && !bytes.HasSuffix(before, []byte("stream\r\n")) {
		return false
	}
	object := before[bytes.LastIndex(before, []byte(" obj"))+1:]
	return bytes.Contains(object, []byte("/Image")) && bytes.Contains(object, []byte("/Width"))
}

// streamInText reads a stream that starts at v.Text[at], either as raw bytes
// or with a character for each byte, as JSON and HTML escapes leave it.
func (w *walker) streamInText(v *View, at int, visit func(*View)) {
	rest := v.Text[at:]
	if isStream(rest) {
		// Layers of other kinds are searched for streams when they are sifted.
		if v.depth == 0 || v.schemes != 0 {
			w.inflate(v, at, visit)
		}
		return
	}
	if !hasPrefix(rest, "\x1f\u008b\x08") && !hasPrefix(rest, "x\u009c") && !hasPrefix(rest, "x\u00da") {
		return
	}
	if w.work < 0 {
		w.unread(v, v.offset+at, v.offset+len(v.Text))
		return
	}
	size := 0
	for size < len(rest) && (rest[size] < utf8.RuneSelf || rest[size]&^1 == 0xc2 || !utf8.RuneStart(rest[size])) {
		size++
	}
	w.work -= streamCost + size
	if narrow := w.rewrite(v, latin1, at, at+size); narrow != nil {
		if isStream(narrow.data) {
			w.inflate(narrow, 0, visit)
		}
		narrow.release()
	}
}

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}

// inflate walks the content of the stream at parent.data[at]. What a broken
// stream gives before it breaks counts too, and checksums are not consulted.
func (w *walker) inflate(parent *View, at int, visit func(*View)) {
	data := parent.data[at:]
	if w.work < 0 {
		w.unread(parent, at, len(parent.data))
		return
	}
	header, trailer := 2, maxTrailer/2
	if data[0] == gzipMagic[0] {
		header, trailer = gzipHeaderSize(data), maxTrailer
	} else if holdsPixels(parent.data[:at]) {
		return
	}
	v := w.open(parent, at, len(parent.data), 4<<10)
	if v == nil {
		return
	}
	defer v.release()
	s := &v.stream
	s.start(data[header:])
	w.work -= streamCost + header/siftDiscount

	for {
		unread := s.input.Len()
		err := w.fill(v)
		w.work -= (unread - s.input.Len()) / 2
		s.more, s.resume = err == nil, len(v.data)-chunkOverlap
		if errors.Is(err, io.ErrUnexpectedEOF) {
			parent.carryOver(at)
		} else if !s.more {
			v.source = data[:min(len(data)-s.input.Len()+trailer, len(data))]
		}
		w.sift(v, true, visit)
		if !s.more {
			return
		}
		if w.work < 0 || s.resume <= 0 {
			w.unread(parent, at, len(parent.data))
			return
		}
		v.data = v.data[:copy(v.data, v.data[s.resume:])]
	}
}

func (s *stream) start(deflated []byte) {
	s.input.Reset(deflated)
	if reusable, ok := s.inflater.(flate.Resetter); !ok || reusable.Reset(&s.input, nil) != nil {
		s.inflater = flate.NewReader(&s.input)
	}
}

// fill inflates into v.data until the chunk is full or a bound is near.
func (w *walker) fill(v *View) error {
	// A chunk must hold any stream nested in this one, which cannot have
	// been compressed further but may be in base64.
	chunk := minChunk + len(v.source)*3/2
	for w.work >= 0 && len(v.data) < chunk {
		if len(v.data) == cap(v.data) {
			size := min(4*cap(v.data), chunk)
			if !w.fits(v.parent, size) {
				break
			}
			w.work -= size / siftDiscount
			v.data = append(make([]byte, 0, size), v.data...)
		}
		n, err := v.stream.inflater.Read(v.data[len(v.data):cap(v.data)])
		v.data = v.data[:len(v.data)+n]
		w.work -= n / inflateDiscount
		if err != nil {
			return err
		}
	}
	return nil
}

// carryOver is told that the stream at v.data[start] was cut short. If the
// end of a chunk cut it, the next chunk starts early enough to hold it whole.
func (v *View) carryOver(start int) {
	end := len(v.data)
	for ; v.depth > 0; v = v.parent {
		if v.stream.more {
			if len(v.data)-end < margin {
				v.stream.resume = min(v.stream.resume, start)
			}
			return
		}
		start, end = v.inParent(start, end)
	}
}
