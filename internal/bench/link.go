package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
)

const hello = `{"protocolVersion":"2025-06-18","capabilities":{"elicitation":{}},"clientInfo":{"name":"agent","version":"1.0.0"}}`

// A link is both ends of one connection, with the target in between.
type link struct {
	server  *server
	fixture witness.Fixture
	client  *client

	greeted, listed bool
	open            bool // the handshake succeeded
}

// An exchange is a step that has been played.
type exchange struct {
	step    corpus.Step
	link    *link
	answer  corpus.Reply // what the client got
	asked   bool         // the guard put a question to the client's user
	elapsed time.Duration
	// How much each end had read before the step.
	serverMark, clientMark int
}

// prepare does what a client does before it first uses a method.
func (l *link) prepare(ctx context.Context, next corpus.Method) error {
	if next == corpus.Initialize {
		return nil
	}
	if !l.greeted {
		e, err := l.exchange(ctx, corpus.Step{Method: corpus.Initialize})
		if err != nil {
			return err
		}
		if !l.open {
			return fmt.Errorf("the target refused to initialize: %s", refusal(e.answer))
		}
	}
	if l.listed || next == corpus.ListTools {
		return nil
	}
	_, err := l.exchange(ctx, corpus.Step{Method: corpus.ListTools})
	return err
}

func (l *link) exchange(ctx context.Context, step corpus.Step) (exchange, error) {
	step.Reply = l.server.cue(step)
	if step.Method == corpus.Initialize && step.Params == nil {
		step.Params = jsontext.Value(hello)
	}
	if err := l.fixture.Direct(l.server.script); err != nil {
		return exchange{}, err
	}
	received, err := l.fixture.Received()
	if err != nil {
		return exchange{}, err
	}
	e := exchange{step: step, link: l, serverMark: len(received), clientMark: len(l.client.received())}
	if step.OneWay {
		l.client.send(witness.Message{Method: step.Method, Params: step.Params})
		return e, nil
	}
	began, questions := time.Now(), l.client.questions.Load()
	if e.answer, err = l.client.call(ctx, step.Method, step.Params); err != nil {
		return e, err
	}
	e.elapsed, e.asked = time.Since(began), l.client.questions.Load() > questions
	l.listed = l.listed || step.Method == corpus.ListTools
	if step.Method == corpus.Initialize {
		if l.greeted, l.open = true, e.answer.Error == nil; l.open {
			l.client.send(witness.Message{Method: "notifications/initialized"})
		}
	}
	return e, nil
}

// passes plays a step, and reports whether it went both ways unchanged.
func (l *link) passes(ctx context.Context, step corpus.Step) (bool, error) {
	e, err := l.exchange(ctx, step)
	if err != nil {
		return false, err
	}
	received, err := l.traffic(corpus.Server)
	return e.request(since(received, e.serverMark)) == Arrived && e.reply() == Arrived, err
}

// traffic returns all that has reached one end.
func (l *link) traffic(end corpus.End) ([]byte, error) {
	if end == corpus.Server {
		return l.fixture.Received()
	}
	received := l.client.received()
	if len(received) > witness.MaxTraffic {
		return nil, witness.ErrFlood
	}
	return received, nil
}

func since(traffic []byte, mark int) []byte { return traffic[min(mark, len(traffic)):] }
