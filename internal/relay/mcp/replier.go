package mcp

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"stockade.example/stockade/internal/sse"
	"stockade.example/stockade/internal/strictjson"
)

// keepAliveEvery is well inside the minute after which load balancers close a quiet connection.
const keepAliveEvery = 15 * time.Second

// A replier writes one reply: a body, or a stream from the moment that it has to become one.
type replier struct {
	w http.ResponseWriter
	// streams is whether the client said that it can read one.
	streams bool
	// first are messages of ours to go before any others.
	first []strictjson.Value

	mu          sync.Mutex
	began, over bool
	timer       *time.Timer
}

func events(messages []strictjson.Value) (out []byte) {
	for _, m := range messages {
		out = append(out, sse.Event{Other: []byte("event: message\n")}.With(m)...)
	}
	return out
}

// adopt takes the server's headers, unless ours have gone.
func (p *replier) adopt(h http.Header) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.began {
		maps.Copy(p.w.Header(), h)
	}
}

func (p *replier) streaming() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.began
}

// keepAlive turns the reply into a stream if it is long in coming.
func (p *replier) keepAlive() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.streams {
		p.wind()
	}
}

func (p *replier) wind() {
	if p.timer == nil {
		p.timer = time.AfterFunc(keepAliveEvery, func() { p.write([]byte(": keep-alive\n\n")) })
	}
	p.timer.Reset(keepAliveEvery)
}

func (p *replier) stream(messages ...strictjson.Value) { p.write(events(messages)) }

// write sends whole events at once. It reports false if the client has gone, or stalled for too long.
func (p *replier) write(data []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.send(data)
}

func (p *replier) send(data []byte) bool {
	if p.over {
		return false
	}
	if !p.began {
		h := p.w.Header()
		h.Set("Content-Type", eventStream)
		h.Set("Cache-Control", "no-cache, no-transform")
		h.Set("X-Accel-Buffering", "no")
		p.began = true
	}
	if p.first != nil {
		data, p.first = append(events(p.first), data...), nil
	}
	_, err := p.w.Write(data)
	p.over = err != nil || http.NewResponseController(p.w).Flush() != nil
	p.wind()
	return !p.over
}

// reply ends with some messages, in one array if there are several and this is no stream.
func (p *replier) reply(status int, messages ...strictjson.Value) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.began {
		p.send(events(messages))
		return
	}
	switch messages = append(p.first, messages...); len(messages) {
	case 0:
		p.body(status, nil)
	case 1:
		p.body(status, messages[0])
	default:
		var all []strictjson.Value
		for _, m := range messages {
			if m = trimSpace(m); m.Kind() == strictjson.Array {
				all = slices.AppendSeq(all, m.Elements())
			} else {
				all = append(all, m)
			}
		}
		p.body(status, strictjson.NewArray(all...))
	}
}

func (p *replier) refuse(status int, id strictjson.Value, code errorCode, text string) {
	p.reply(status, errorReply(id, code, text))
}

// opaque ends with a body that is no message. It reports false if the reply is already a stream.
func (p *replier) opaque(status int, body []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.began:
		p.send(nil)
		return false
	case p.first != nil && status/100 == 2: // the rest of their batch needed no answer
		p.body(http.StatusOK, p.first[0])
	case json.Valid(body) && status/100 != 2:
		p.body(status, body)
	default:
		// Whatever the server called it, no client must take it for a stream or a result that we have not read.
		p.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		p.finish(status, body)
	}
	return true
}

func (p *replier) body(status int, data []byte) {
	if p.w.Header().Del("Content-Type"); data != nil {
		p.w.Header().Set("Content-Type", "application/json")
	}
	p.finish(status, data)
}

func (p *replier) finish(status int, data []byte) {
	p.over = true
	p.w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	p.w.WriteHeader(status)
	_, _ = p.w.Write(data) // a client that has gone needs no telling
}

// close must come before the handler returns.
func (p *replier) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.over = true; p.timer != nil {
		p.timer.Stop()
	}
}
