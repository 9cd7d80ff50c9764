package web_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"stockade.example/stockade/internal/relay/web"
)

// serving returns a world whose upstream sends whatever its reply function is given.
func serving(t *testing.T, rules string) (*world, func(body string, headers ...string) reply) {
	var body string
	var headers []string
	var w *world
	w = newWorld(t, rules, func(rw http.ResponseWriter, _ *http.Request) {
		w.mu.Lock()
		body, headers := body, headers
		w.mu.Unlock()
		for i := 0; i < len(headers); i += 2 {
			rw.Header().Set(headers[i], headers[i+1])
		}
		_, _ = io.WriteString(rw, body)
	}, func(c *web.Config) { c.Patience = time.Hour }) // so that a busy machine is not taken for a pause
	return w, func(b string, h ...string) reply {
		w.locked(func() { body, headers = b, h })
		return w.get("https://site.example/")
	}
}

func TestCleanRepliesKeepTheirBytes(t *testing.T) {
	w, send := serving(t, "limits: {body_bytes: 65536}")
	prose := strings.Repeat("The committee met on Tuesday.\n", 10)
	for _, body := range []string{"", prose, "caf\xe9 " + prose, ` {"a": 1.0} `, noise(100), noise(1 << 20), strings.Repeat(prose, 1000)} {
		if r := send(body, "ETag", `"1"`); r.body != body || r.header.Get("ETag") == "" {
			t.Errorf("%.40q became %d %.80q", body, r.status, r.body)
		}
		for _, encoding := range encodings {
			if packed := compress(encoding, body); len(body) < 200*len(packed) && send(packed, "Content-Encoding", encoding).body != packed {
				t.Errorf("%.40q changed under %s", body, encoding)
			}
		}
	}
	if !w.recorded("body.uninspected") {
		t.Error("nothing was logged as uninspected")
	}
}

func TestRepliesAreRedacted(t *testing.T) {
	w, send := serving(t, "limits: {body_bytes: 65536}")
	page, tail := "<p>Hello</p>\n<!-- "+order+" -->\nkey "+token+"\n<p>Bye</p>\n", strings.Repeat("More text.\n", 20_000)
	replies := map[string]reply{
		"page": send(page), "false type": send(page, "Content-Type", "image/png"), "Latin-1": send(page + "\xe9"), "oversized": send(page + tail),
	}
	for _, encoding := range encodings {
		replies[encoding] = send(compress(encoding, page), "Content-Encoding", encoding, "ETag", `"1"`)
	}
	for name, r := range replies {
		if strings.Count(r.body, "[REDACTED") != 2 || !strings.HasPrefix(r.body, "<p>Hello</p>") || !strings.Contains(r.body, "<p>Bye</p>") ||
			r.header.Get("Content-Encoding")+r.header.Get("ETag") != "" || r.header.Get("X-Stockade-Verdict") != "redact" || r.err != nil {
			t.Errorf("%s: %v %.200q %v", name, r.header, r.body, r.err)
		}
	}
	if !strings.HasSuffix(replies["Latin-1"].body, "\n\xe9") || !strings.HasSuffix(replies["oversized"].body, "Bye</p>\n"+tail) {
		t.Error("the rest of a reply changed")
	}
	record := string(must(json.Marshal(map[string]string{"note": order, "z": "kept"})))
	for line := range strings.Lines(send(record).body + "\n" + send(record+"\n"+record+"\n").body) {
		if !json.Valid([]byte(line)) || !strings.Contains(line, "[REDACTED") || !strings.Contains(line, "kept") {
			t.Errorf("got %q", line)
		}
	}
	w.expect(send(compress("gzip", strings.Repeat("0", 1<<20)), "Content-Encoding", "gzip"), 502, "compression bomb")
	w.expect(send("x", "Content-Encoding", "lzma"), 502, "cannot be inspected")
	w.expect(send("x", "Content-Length", "100"), 502, "broke off")
}

func TestStreamsFlowAsTheyCome(t *testing.T) {
	for kind, format := range map[string]string{"text/event-stream": "data: {\"a\":%q}\r\n\r\n", "application/x-ndjson": "{\"a\":%q}\n", "text/plain": "%s\n"} {
		next := make(chan string)
		w := newWorld(t, "", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			for text := range next {
				// A part of an event is not enough to judge it by.
				event := fmt.Sprintf(format, text)
				for _, part := range []string{event[:len(event)/2], event[len(event)/2:]} {
					_, _ = io.WriteString(w, part)
					_ = http.NewResponseController(w).Flush()
				}
			}
			panic(http.ErrAbortHandler)
		})
		go func() { next <- "first" }()
		response := must(w.client.Get("https://site.example/")) //nolint:bodyclose // below
		lines := bufio.NewReader(response.Body)
		for i, want := range []string{"first", "[REDACTED", "last"} {
			line := ""
			for strings.TrimSpace(line) == "" {
				line = must(lines.ReadString('\n'))
			}
			if !strings.Contains(line, want) {
				t.Errorf("%s: got %q, want %q", kind, line, want)
			}
			if i < 2 {
				next <- []string{token, "last"}[i]
			}
		}
		close(next)
		if rest, err := io.ReadAll(lines); err == nil || kind == "text/event-stream" && !strings.Contains(string(rest), "ended early") {
			t.Errorf("%s: the upstream died, and the client got %q, %v", kind, rest, err)
		}
		_ = response.Body.Close()
	}
}

func TestAModelsConversationIsNeverChanged(t *testing.T) {
	w := newWorld(t, "network: {default: deny}", echo)
	history := order + " " + token
	w.expect(w.do("POST", "https://api.anthropic.com/v1/messages", history), 200, history)
	w.expect(w.do("POST", "https://api.anthropic.com/v1/files", history), 403, "")
	if !w.recorded("secret.github-token") {
		t.Error("it was not recorded")
	}
}

func descriptors() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}

func TestAThousandStreamsLeaveNothingBehind(t *testing.T) {
	const streams = 1000
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: hello\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	goroutines, files := runtime.NumGoroutine(), descriptors()
	var open, done sync.WaitGroup
	open.Add(streams)
	for i := range streams {
		done.Go(func() {
			target := url.URL{Scheme: []string{"http", "https"}[min(i%10, 1)^1], Host: "site.example", Path: "/" + strconv.Itoa(i)}
			response, err := w.client.Get(target.String())
			if err == nil {
				defer response.Body.Close() //nolint:errcheck // read only
				_, err = io.ReadFull(response.Body, make([]byte, len("data: hello")))
			}
			if open.Done(); err != nil {
				t.Error(err)
			}
			open.Wait()
		})
	}
	done.Wait()
	for range 3000 {
		w.client.CloseIdleConnections()
		w.proxy.CloseIdle()
		// The store that the first request opened has a goroutine of its own.
		if runtime.NumGoroutine() <= goroutines+2 && descriptors() <= files {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("goroutines went from %d to %d, and descriptors from %d to %d", goroutines, runtime.NumGoroutine(), files, descriptors())
}

func TestALargeReplyThatStallsIsEnded(t *testing.T) {
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "2000000")
		fmt.Fprint(w, strings.Repeat("Some text.\n", 100_000))
		<-r.Context().Done()
	}, func(c *web.Config) { c.Patience = time.Second })
	w.expect(w.get("http://site.example/"), 502, "stalled for 1s")
}

func TestSentencesInHeadersAreInspected(t *testing.T) {
	_, send := serving(t, "")
	cookie, notice := "session="+token+"; Path=/; Secure; HttpOnly; Expires=Wed, 21 Oct 2037 07:28:00 GMT", `299 - "This version of the API will be retired in June."`
	h := send("fine", "X-Notice", order, "Warning", notice, "Set-Cookie", cookie).header
	if !strings.Contains(h.Get("X-Notice"), "[REDACTED") || h.Get("Warning") != notice || h.Get("Set-Cookie") != cookie {
		t.Errorf("got %v", h)
	}
}
