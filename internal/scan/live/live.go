// Package live asks a running server for its tools. It calls none of them.
//
// It is a small client in front of the guard's own relay, which knows every transport and ends what it starts.
package live

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/relay/mcp"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/scan/redact"
)

// A Listing is what a server offers.
type Listing struct {
	// Tools is a JSON array of every page's tools, one on each line.
	Tools []byte
	// Faults say what could not be read.
	Faults []string
}

// Command starts a server, lists up to limit bytes of tools, and ends it with all that it started.
func Command(ctx context.Context, server *exec.Cmd, limit int) (Listing, error) {
	o := new(observer)
	server.Stderr = &o.log
	return o.list(ctx, limit, func(ctx context.Context, in io.Reader, out io.Writer) error {
		return mcp.Stdio(ctx, mcp.Config{Guard: o, MessageBytes: limit, Diagnostics: o}, server, in, out)
	})
}

// URL lists up to limit bytes of a remote server's tools.
func URL(ctx context.Context, address *url.URL, credentials http.Header, limit int) (Listing, error) {
	o := new(observer)
	config := mcp.HTTPConfig{Guard: o, MessageBytes: func() int { return limit }, Diagnostics: o}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableCompression, transport.MaxResponseHeaderBytes = true, 256<<10
	defer transport.CloseIdleConnections()
	return o.list(ctx, limit, func(ctx context.Context, in io.Reader, out io.Writer) error {
		mcp.Bridge(ctx, config, mcp.Target{URL: address, Transport: mcp.Upstream(transport, credentials, config.MessageBytes)}, in, out)
		return nil
	})
}

func (o *observer) list(ctx context.Context, limit int, relay func(context.Context, io.Reader, io.Writer) error) (Listing, error) {
	relayIn, toRelay := io.Pipe()
	fromRelay, relayOut := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := relay(ctx, relayIn, relayOut)
		_, _ = relayIn.Close(), relayOut.Close() // closing a pipe cannot fail
		ended <- err
	}()
	tools, err := newClient(fromRelay, toRelay, limit).tools()
	late := ctx.Err() != nil
	o.mu.Lock()
	faults := slices.Clone(o.faults)
	o.mu.Unlock()
	_, _ = toRelay.Close(), fromRelay.Close()
	switch relayErr := <-ended; {
	case err == nil:
		return Listing{tools, faults}, nil
	case late:
		err = context.Cause(ctx)
	case relayErr != nil:
		err = relayErr
	}
	why := "the server's tools could not be listed: " + err.Error()
	if !late {
		why += "\ncheck that the same command or URL works in an MCP client"
	}
	if log := o.log.String(); log != "" {
		why += "\nits last output was:\n" + log
	}
	return Listing{}, errors.New(why)
}

// An observer is a guard that lets everything pass, and notes what the relay could not.
type observer struct {
	log    tail
	mu     sync.Mutex
	faults []string
}

func (o *observer) Decide(e guard.Event) guard.Decision {
	if e.Kind != guard.Malformed {
		return guard.Decision{}
	}
	o.fault(e.Fault.Error())
	return guard.Decision{Verdict: guard.Deny, Rule: "malformed", Reason: e.Fault.Error()}
}

func (*observer) DecidePage(tools []guard.Event) []guard.Decision {
	return make([]guard.Decision, len(tools))
}

func (*observer) Asks() bool                          { return false }
func (*observer) Answer(string, session.Answer) error { return errors.ErrUnsupported }
func (*observer) Waiting() ([]string, error)          { return nil, nil }

// Write takes one line of the relay's diagnostics: its own, or one that the server logged to standard output.
func (o *observer) Write(line []byte) (int, error) {
	own, ok := strings.CutPrefix(string(line), "stockade: ")
	switch {
	case !ok:
		return o.log.Write(line)
	case strings.HasPrefix(own, "ended the tool list early"):
		o.fault(strings.TrimSpace(own))
	}
	return len(line), nil
}

func (o *observer) fault(text string) {
	const most = 20
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.faults) < most {
		o.faults = append(o.faults, safetext.Clip(redact.Text(text), 300))
	}
}

// A tail keeps the last whole lines written to it.
type tail struct {
	mu   sync.Mutex
	text string
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 2 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text += string(p); len(t.text) > kept {
		t.text, t.cut = t.text[len(t.text)-kept:], true
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.text
	if t.cut {
		_, text, _ = strings.Cut(text, "\n") // half a secret would not be recognised
	}
	return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
}
