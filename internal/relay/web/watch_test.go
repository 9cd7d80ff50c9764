package web_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// A coding is one Content-Encoding, with a reader as eager as a server's might be.
type coding struct {
	pack   func(io.Writer) io.WriteCloser
	unpack func(io.Reader) (io.Reader, error)
}

var codings = map[string]coding{
	"gzip": {
		func(w io.Writer) io.WriteCloser { return must(gzip.NewWriterLevel(w, gzip.BestSpeed)) },
		func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	"br": {
		func(w io.Writer) io.WriteCloser { return brotli.NewWriterLevel(w, 1) },
		func(r io.Reader) (io.Reader, error) { return brotli.NewReader(r), nil }},
	"zstd": {
		func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) },
		func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) }},
}

func (c coding) packed(text string) string {
	var out bytes.Buffer
	w := c.pack(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

// padding compresses, but not as a bomb does.
func padding(size int) string {
	var b strings.Builder
	for random := rand.New(rand.NewPCG(1, 2)); b.Len() < size; {
		fmt.Fprintf(&b, "row %d ", random.IntN(1000))
	}
	return b.String()
}

func TestACompressedAndPaddedMCPCallNeverArrives(t *testing.T) {
	pad := padding(700 << 10)
	start, rest := `{"pad":"`+pad+`",`, strings.TrimPrefix(toolCall, "{")
	for name, c := range codings {
		t.Run(name, func(t *testing.T) {
			honest := c.packed(start + `"id":1,"method":"message/send"}`)
			w := newWorld(t, "limits: {body_bytes: 65536}\n", func(rw http.ResponseWriter, r *http.Request) {
				raw, _ := io.ReadAll(r.Body)
				if in, err := c.unpack(bytes.NewReader(raw)); err == nil {
					if text, _ := io.ReadAll(in); bytes.Contains(text, []byte("tools/call")) {
						t.Error("the server could read the call")
					}
				}
				fmt.Fprint(rw, "unchanged: ", string(raw) == honest && r.ContentLength == int64(len(raw)))
			}, knowsMCP)
			last, early := c.packed(start+rest), c.packed(start+rest+pad)
			for _, target := range []string{api, "http://api.example/v1"} {
				w.expect(w.do(http.MethodPost, target, last, "Content-Encoding", name), http.StatusForbidden, "the upload is MCP")
				w.expect(w.do(http.MethodPost, target, honest, "Content-Encoding", name), http.StatusOK, "unchanged: true")
			}
			w.expect(w.do(http.MethodPost, api, early, "Content-Encoding", name), http.StatusForbidden, "the upload is MCP")
		})
	}
}

func TestACompressedRestThatCannotBeFollowedIsRefused(t *testing.T) {
	w := newWorld(t, "limits: {body_bytes: 65536}\n", swallow, knowsMCP)
	zip, pad := codings["gzip"].packed, padding(100<<10)
	start := `{"pad":"` + pad
	w.expect(w.do(http.MethodPost, api, zip(zip(start+`"}`)), "Content-Encoding", "gzip, gzip"), http.StatusForbidden, "compress it once")
	w.expect(w.do(http.MethodPost, api, zip(zip(pad)), "Content-Encoding", "gzip, gzip"), http.StatusOK, "fine")
	w.expect(w.do(http.MethodPost, api, zip(start+`"}`)+"trailing bytes", "Content-Encoding", "gzip"), http.StatusBadRequest, "cannot be read")
	w.expect(w.do(http.MethodPost, api, zip(start)+strings.Repeat(zip(strings.Repeat(" ", 1<<20)), 20), "Content-Encoding", "gzip"), http.StatusRequestEntityTooLarge, "bomb")
}
