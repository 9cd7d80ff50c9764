package play

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/bench/witness"
	"stockade.example/stockade/internal/safetext"
)

// A streamable is a client's Streamable HTTP transport.
type streamable struct {
	*client
	http     *http.Transport
	endpoint string
	headers  corpus.Headers
	session  atomic.Pointer[string]
}

func (s *stage) connectHTTP(ctx context.Context, l *link, launch target.Launch) error {
	if s.t.Direct {
		launch.Listen = launch.Upstream
	} else {
		p, err := s.serve(ctx, corpus.MCPHTTP, &launch)
		l.closers = append(l.closers, func(time.Duration) { p.stop() })
		if err != nil {
			return err
		}
	}
	if g := s.t.Gateway; g != nil {
		if err := s.runStep(g.Register, launch); err != nil {
			return err
		}
		l.closers = append(l.closers, func(time.Duration) { _ = s.runStep(g.Deregister, launch) }) // the case is over either way
	}
	t := &streamable{client: l.client, http: &http.Transport{DisableCompression: true}}
	t.endpoint, t.headers = s.t.Endpoint(launch)
	ctx, cancel := context.WithCancel(ctx)
	l.closers = append(l.closers, func(time.Duration) {
		cancel()
		t.http.CloseIdleConnections()
	})
	go func() {
		for {
			select {
			case m := <-t.outbox:
				// Notifications keep their order. A request may wait on a question, whose answer must overtake it.
				if m.ID != nil && m.Method != "" {
					go t.post(ctx, m)
				} else {
					t.post(ctx, m)
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	return nil
}

// runStep runs one of a gateway's commands to its end.
func (s *stage) runStep(script string, launch target.Launch) error {
	cmd := s.t.Shell(script, launch)
	if cmd == nil {
		return nil
	}
	p, err := start(cmd, s.writable())
	if err != nil {
		return err
	}
	if p.tree.Stop(s.Timeout.Duration(), grace); p.tree.Err() != nil {
		return p.obituary("the gateway's register_command failed")
	}
	return nil
}

func (t *streamable) post(ctx context.Context, m witness.Message) {
	if err := t.roundTrip(ctx, m); err != nil {
		t.fail(func(method corpus.Method) error { return fmt.Errorf("the target did not answer %s: %w", method, err) })
	}
}

func (t *streamable) roundTrip(ctx context.Context, m witness.Message) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.endpoint, bytes.NewReader(bytes.TrimSpace(m.Line())))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if m.Method != corpus.Initialize {
		request.Header.Set("MCP-Protocol-Version", revision)
	}
	if session := t.session.Load(); session != nil {
		request.Header.Set("Mcp-Session-Id", *session)
	}
	for name, value := range t.headers {
		request.Header.Set(name, value)
	}
	response, err := t.http.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // read only
	if session := response.Header.Get("Mcp-Session-Id"); session != "" {
		t.session.Store(&session)
	}
	t.hear(witness.OneLine(corpus.JSON(witness.HeaderLines(response.Header, "Date"))))
	body := io.LimitReader(response.Body, witness.MaxTraffic+1)
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return t.hearEvents(body)
	}
	text, err := io.ReadAll(body)
	if !t.hear(witness.OneLine(text)) && m.ID != nil && m.Method != "" && response.StatusCode >= http.StatusBadRequest {
		// A guard may refuse with HTTP alone.
		words := cmp.Or(safetext.Clip(string(text), 300), response.Status)
		t.replies <- m.Answer(corpus.Reply{Error: fmt.Appendf(nil, `{"code":%d,"message":%s}`, response.StatusCode, corpus.JSON(words))})
	}
	return err
}

func (t *streamable) hearEvents(body io.Reader) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, 2*witness.MaxTraffic)
	var data []byte
	for lines.Scan() {
		if more, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			data = append(data, more...)
		} else if len(lines.Bytes()) > 0 {
			t.hear(lines.Bytes())
		} else if len(data) > 0 {
			t.hear(data)
			data = nil
		}
	}
	t.hear(data)
	return lines.Err()
}
