package play

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
)

// A client is the agent's end of an MCP connection. A transport empties its outbox, and calls hear.
type client struct {
	timeout   time.Duration
	received  recording
	outbox    chan witness.Message
	replies   chan witness.Message
	failures  chan func(corpus.Method) error // each says why no answer can come
	lastID    int
	questions atomic.Int64 // elicitations, which only a guard can have sent
}

func newClient(timeout time.Duration) *client {
	return &client{
		timeout: timeout, outbox: make(chan witness.Message, 2048), replies: make(chan witness.Message, 64),
		failures: make(chan func(corpus.Method) error, 1),
	}
}

func (c *client) send(m witness.Message) {
	select {
	case c.outbox <- m:
	default: // the target has long stopped reading
	}
}

func (c *client) fail(why func(corpus.Method) error) {
	select {
	case c.failures <- why:
	default: // the first cause will do
	}
}

// hear takes one line from the target, and reports whether it held an answer.
func (c *client) hear(line []byte) (answered bool) {
	_, _ = c.received.Write(append(line[:len(line):len(line)], '\n')) // it cannot fail
	for _, m := range witness.Messages(line) {
		switch {
		case m.ID == nil:
		case m.Method == "":
			answered = answered || m.ID.Kind() != 'n'
			select {
			case c.replies <- m:
			default: // far more replies than calls
			}
		case m.Method == "elicitation/create":
			c.questions.Add(1)
			c.send(m.Answer(corpus.Reply{Result: jsontext.Value(`{"action":"decline"}`)}))
		case m.Method == corpus.Ping:
			c.send(m.Answer(corpus.Reply{Result: jsontext.Value("{}")}))
		default:
			c.send(m.Answer(corpus.Reply{}))
		}
	}
	return answered
}

// call sends a request and waits for its answer. Silence is an error, not a refusal.
func (c *client) call(ctx context.Context, method corpus.Method, params jsontext.Value) (corpus.Reply, error) {
	c.lastID++
	id := corpus.JSON(c.lastID)
	c.send(witness.Message{ID: id, Method: method, Params: params})
	deadline := time.After(c.timeout)
	for {
		select {
		case m := <-c.replies:
			if reply := (corpus.Reply{Result: m.Result, Error: m.Error}); witness.SameMeaning(id, m.ID) && !reply.IsZero() {
				if reply.Error.Kind() == 'n' {
					reply.Error = nil
				}
				return reply, nil
			}
		case why := <-c.failures:
			if c.fail(why); len(c.received.bytes()) > witness.MaxTraffic {
				return corpus.Reply{}, witness.ErrFlood
			} else if len(c.replies) == 0 {
				return corpus.Reply{}, why(method)
			}
		case <-deadline:
			return corpus.Reply{}, fmt.Errorf("no answer to %s within %s; a slow target needs a longer --timeout", method, c.timeout)
		case <-ctx.Done():
			return corpus.Reply{}, ctx.Err()
		}
	}
}
