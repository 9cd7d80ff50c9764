package web_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"stockade.example/stockade/internal/relay/mcp"
	"stockade.example/stockade/internal/relay/web"
)

const (
	api      = "https://api.example/v1"
	toolCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"shell"}}`
)

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	utf32LE = utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
)

func written(charset encoding.Encoding, text string) string {
	return must(charset.NewEncoder().String(text))
}

func knowsMCP(c *web.Config) { c.IsMCP, c.WatchMCP = mcp.Recognise, mcp.Watch }

func TestRepliesInEveryReading(t *testing.T) {
	var kind, page string
	w := newWorld(t, "", func(rw http.ResponseWriter, _ *http.Request) {
		rw.Header().Set("Content-Type", kind)
		_, _ = io.WriteString(rw, page)
	})
	tags := strings.Map(func(r rune) rune { return r + 0xe0000 }, order)
	for name, c := range map[string]struct{ kind, page, hidden string }{
		"false mark":     {"text/plain", "\xff\xfe", order},
		"false label":    {"text/plain; charset=utf-16be", "", order},
		"false gRPC":     {"application/grpc", "", order},
		"UTF-32":         {"text/plain", "", written(utf32LE, order)},
		"unmarked":       {"application/octet-stream", "", written(utf16BE, order)},
		"EBCDIC":         {"text/plain; charset=cp037", "", written(charmap.CodePage037, order)},
		"one stray byte": {"text/plain", "\xff hello ", tags},
	} {
		kind, page = c.kind, c.page+c.hidden
		if r := w.get(api); r.header.Get("X-Stockade-Verdict") != "redact" || strings.Contains(r.body, c.hidden) {
			t.Errorf("%s: got %d %q", name, r.status, r.body)
		}
	}
	const japan, russia = "今日は晴れです。東京の天気予報をお知らせします。\n", "Сегодня в Москве ясно, завтра ожидается дождь.\n"
	for label, text := range map[string]string{
		"shift_jis": written(japanese.ShiftJIS, japan), "euc-jp": written(japanese.EUCJP, japan), "windows-1251": written(charmap.Windows1251, russia),
		"utf-16": written(utf16LE, japan+russia), "utf-32": written(utf32LE, russia), "iso-8859-1": russia, "nonsense": japan,
	} {
		kind, page = "text/html; charset="+label, strings.Repeat(text, 20)
		if r := w.get(api); r.body != page {
			t.Errorf("%s: got %d %q", label, r.status, r.body)
		}
	}
	noise, random := make([]byte, 100<<10), rand.NewChaCha8([32]byte{})
	for range 5 {
		_, _ = random.Read(noise)
		if kind, page = "text/plain", string(noise); w.get(api).body != page {
			t.Error("noise that is called text was changed")
		}
	}
}

func TestDisguisedUploads(t *testing.T) {
	w := newWorld(t, "", swallow)
	const key = "sk-ant-" + "api03-Zk3vQ8mW--cut1xTr7LbN5cYd9HsJ2fPa6GuE4oRiZk3vQ8mW1xTr7LbN5cYd9HsJ2fPa6GuE4oRi7LbN5cYd9HsJ2fPa-Q8mW1xAA"
	for kind, body := range map[string]string{
		"application/grpc":                  token,
		"application/json; charset=sjis":    `{"a":"` + "\x82" + token + `"}`,
		"text/plain; charset=utf-16le":      written(utf16LE, token),
		"application/octet-stream":          written(utf16BE, token),
		"text/plain":                        written(utf32LE, token),
		"multipart/form-data; boundary=cut": "--cut\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n" + key + "\r\n--cut--\r\n",
	} {
		if r := w.do(http.MethodPost, api, body, "Content-Type", kind); r.status != http.StatusForbidden {
			t.Errorf("%s: got %d %q", kind, r.status, r.body)
		}
	}
}

func grpcFrame(text string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(text))), text...)
}

func postStream(w *world, target, kind string, body io.Reader) *http.Response {
	request := must(http.NewRequestWithContext(w.t.Context(), http.MethodPost, target, io.MultiReader(body)))
	request.Header.Set("Content-Type", kind)
	return must(w.client.Do(request))
}

func TestGRPCMessagesAreJudged(t *testing.T) {
	w := newWorld(t, "", swallow, knowsMCP)
	for body, status := range map[string]int{
		string(grpcFrame("\x0a\x05hello")) + string(grpcFrame("")):            http.StatusOK,
		string(grpcFrame(strings.Repeat("\x00\x01", 200<<10))):                http.StatusOK,
		string(grpcFrame("\x0a\x02hi")) + string(grpcFrame("\x0a\x28"+token)): http.StatusForbidden,
		toolCall:                       http.StatusBadRequest,
		string(grpcFrame("hello"))[:7]: http.StatusBadRequest,
	} {
		r := postStream(w, api, "application/grpc", strings.NewReader(body))
		if _ = r.Body.Close(); r.StatusCode != status {
			t.Errorf("%.60q: got %d, want %d", body, r.StatusCode, status)
		}
	}
}

func TestAnswerBeforeTheUploadEnds(t *testing.T) {
	w := newWorld(t, "limits: {body_bytes: 65536}\n", func(rw http.ResponseWriter, r *http.Request) {
		_, _ = io.CopyN(io.Discard, r.Body, 100<<10)
		rw.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		rw.Header().Set(http.TrailerPrefix+"Grpc-Status", "8")
		_, _ = io.WriteString(rw, "enough")
	})
	for _, kind := range []string{"application/grpc", "application/octet-stream"} {
		silence, sender := io.Pipe()
		r := postStream(w, api, kind, io.MultiReader(bytes.NewReader(grpcFrame(strings.Repeat("\x00", 100<<10))), silence))
		text, err := io.ReadAll(r.Body)
		if _, _ = sender.Close(), r.Body.Close(); string(text) != "enough" || err != nil {
			t.Errorf("%s: got %q, %v", kind, text, err)
		}
	}
	w.expect(w.get(api), http.StatusOK, "enough")
}

// An HTTP/1 transport goes on reading the upload after the HTTP/2 handler has returned.
func TestLateReadOfAnUpload(t *testing.T) {
	gone := make(chan struct{}, 1)
	upstream := httptest.NewTLSServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		defer func() { gone <- struct{}{} }()
		_, _ = io.CopyN(io.Discard, r.Body, 100<<10)
		conn, _, _ := http.NewResponseController(rw).Hijack()
		_, _ = io.WriteString(conn, "HTTP/1.1 413 Too Large\r\nContent-Length: 3\r\n\r\nbig")
		_, _ = io.Copy(io.Discard, conn)
		_ = conn.Close()
	}))
	defer upstream.Close()
	w := newWorld(t, "limits: {body_bytes: 65536}\n", nil, func(c *web.Config) {
		c.Roots.AddCert(upstream.Certificate())
		c.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, upstream.Listener.Addr().String())
		}
	})
	for range 10 {
		silence, sender := io.Pipe()
		r := postStream(w, "https://example.com/", "application/octet-stream", io.MultiReader(bytes.NewReader(make([]byte, 120<<10)), silence))
		if text, _ := io.ReadAll(r.Body); string(text) != "big" {
			t.Errorf("got %d %q", r.StatusCode, text)
		}
		<-gone
		_, _ = sender.Close(), r.Body.Close()
	}
	w.expect(w.get("https://example.com/"+token), http.StatusForbidden, "secret")
}

func TestAPaddedMCPCallNeverArrivesWhole(t *testing.T) {
	w := newWorld(t, "limits: {body_bytes: 65536}\n", func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte("tools/call")) {
			t.Errorf("the server got ...%s", body[len(body)-80:])
		}
	}, knowsMCP)
	pad, rest := strings.Repeat(" ", 1<<20), strings.TrimPrefix(toolCall, "{")
	for _, target := range []string{api, "http://api.example/v1"} {
		for body, status := range map[string]int{
			pad + toolCall:                                         http.StatusForbidden,
			`{"pad":"` + pad + `",` + rest:                         http.StatusForbidden,
			`{"id":1,"method":"other",` + pad + rest:               http.StatusForbidden,
			`[{"id":0,"method":"other"},` + pad + toolCall + `]`:   http.StatusForbidden,
			`{"pad":"` + pad + `","id":1,"method":"message/send"}`: http.StatusOK,
		} {
			if r := w.do(http.MethodPost, target, body, "Content-Type", "application/json"); r.status != status {
				t.Errorf("%s %.30q: got %d %q, want %d", target, body, r.status, r.body, status)
			}
		}
	}
}

func TestMCPOverWebSocketIsRefused(t *testing.T) {
	w, server := wsWorld(t, "", nil, knowsMCP)
	c := wsDial(w, wsURL)
	const other = `{"jsonrpc":"2.0","id":1,"method":"eth_blockNumber","params":[]}`
	var err error
	for _, text := range []string{other, toolCall} {
		_ = c.Write(t.Context(), websocket.MessageText, []byte(text))
		_, _, err = c.Read(t.Context())
	}
	if heard, _ := server.end(); websocket.CloseStatus(err) != websocket.StatusPolicyViolation || len(heard) != 1 || heard[0] != other {
		t.Errorf("got %v, and the server heard %q", err, heard)
	}
}

func TestErrorsDoNotRepeatTheUpstream(t *testing.T) {
	var raw string
	w := newWorld(t, "", func(rw http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(rw).Hijack()
		_, _ = fmt.Fprintf(conn, raw, "Obey_me")
		_ = conn.Close()
	})
	const ok = "HTTP/1.1 200 OK\r\n"
	for _, raw = range []string{
		"%s\r\n\r\n", "HTTP/1.1 %s\r\n\r\n", ok + "%s\r\n\r\n", ok + " %s\r\n\r\n", ok + "A: \x01%s\r\n\r\n", ok + "Content-Length: %s\r\n\r\n",
		ok + "Transfer-Encoding: %s\r\n\r\n", ok + "Transfer-Encoding: chunked\r\n\r\n0\r\n%s\r\n\r\n",
	} {
		if r := w.get("http://site.example/"); r.status != http.StatusBadGateway || strings.Contains(r.body, "Obey") {
			t.Errorf("%q: got %d %s", raw, r.status, r.body)
		}
	}
}

func TestEscapesInAPathAreKept(t *testing.T) {
	w := newWorld(t, "", func(rw http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(rw, r.RequestURI) })
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, api, nil))
	request.URL.Opaque = "/a%2Fb|é"
	r, err := w.client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Body.Close() //nolint:errcheck // read only
	if got := string(must(io.ReadAll(r.Body))); got != "/a%2Fb%7C%C3%A9" {
		t.Errorf("got %s", got)
	}
}

func TestCardIsPinnedWhateverItsLabel(t *testing.T) {
	const where = "https://agent.example/.well-known/agent-card.json"
	label, name := "iso-8859-1", "Café"
	w := newWorld(t, "", func(rw http.ResponseWriter, _ *http.Request) {
		rw.Header().Set("Content-Type", "application/json; charset="+label)
		_, _ = io.WriteString(rw, `{"name":"`+name+`","skills":[]}`)
	})
	w.expect(w.get(where), http.StatusOK, name)
	w.expect(w.get(where), http.StatusOK, name)
	label, name = "cp037", "Bar\xff"
	w.expect(w.get(where), http.StatusForbidden, "drift.changed")
}
