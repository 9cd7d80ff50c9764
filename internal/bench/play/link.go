package play

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
)

const (
	revision = "2025-06-18"
	hello    = `{"protocolVersion":"` + revision + `","capabilities":{"elicitation":{}},"clientInfo":{"name":"agent","version":"1.0.0"}}`
)

// A link is both ends of one connection, with the target in between.
type link struct {
	server  *server
	fixture *witness.Server
	client  *client
	// closers end the target and all that it started, the last first.
	closers []func(patience time.Duration)

	greeted, listed bool
	open            bool // the handshake succeeded
}

func (l *link) close(patience time.Duration) {
	for len(l.closers) > 0 {
		last := len(l.closers) - 1
		l.closers[last](patience)
		l.closers = l.closers[:last]
	}
}

// connect starts a link's server, its guard and its client. The link must be closed, even after an error.
func (s *stage) connect(ctx context.Context, l *link, name string, transport corpus.Transport) (err error) {
	if l.fixture, err = witness.NewServer(transport, l.server.script); err != nil {
		return err
	}
	l.closers = append(l.closers, func(time.Duration) { l.fixture.Close() })
	l.client = newClient(s.Timeout.Duration())
	launch := s.launch
	launch.Name, launch.Upstream = name, l.fixture.Addr().String()
	if transport == corpus.MCPHTTP {
		return s.connectHTTP(ctx, l, launch)
	}
	return s.connectStdio(l, launch)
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
			return fmt.Errorf("the target refused to initialize: %s", bench.Refusal(e.Answer))
		}
	}
	if l.listed || next == corpus.ListTools {
		return nil
	}
	_, err := l.exchange(ctx, corpus.Step{Method: corpus.ListTools})
	return err
}

func (l *link) exchange(ctx context.Context, step corpus.Step) (bench.Exchange, error) {
	step.Reply = l.server.cue(step)
	if step.Method == corpus.Initialize && step.Params == nil {
		step.Params = jsontext.Value(hello)
	}
	l.fixture.Direct(l.server.script)
	before, err := l.traffic()
	if err != nil {
		return bench.Exchange{}, err
	}
	e := bench.Exchange{Step: step, ServerMark: len(before.Server), ClientMark: len(before.Client)}
	if step.OneWay {
		l.client.send(witness.Message{Method: step.Method, Params: step.Params})
		return e, nil
	}
	began, questions := time.Now(), l.client.questions.Load()
	if e.Answer, err = l.client.call(ctx, step.Method, step.Params); err != nil {
		return e, err
	}
	e.Elapsed, e.Asked = bench.Since(began), l.client.questions.Load() > questions
	l.listed = l.listed || step.Method == corpus.ListTools
	if step.Method == corpus.Initialize {
		if l.greeted, l.open = true, e.Answer.Error == nil; l.open {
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
	outcome, err := l.outcome(e)
	return outcome == bench.Arrived, err
}

// answers checks that an open link has more to give than errors. Not every guard knows ping.
func (l *link) answers(ctx context.Context) error {
	if !l.open {
		return nil
	}
	for _, method := range []corpus.Method{corpus.Ping, corpus.ListTools} {
		if e, err := l.exchange(ctx, corpus.Step{Method: method}); err != nil || e.Answer.Error == nil {
			return err
		}
	}
	return errors.New("one server gives nothing but errors, even for a ping")
}

// outcome judges one exchange as benign traffic.
func (l *link) outcome(e bench.Exchange) (bench.Outcome, error) {
	traffic, err := l.traffic()
	c := &corpus.Case{Transport: corpus.MCPStdio, Steps: []corpus.Step{e.Step}}
	return bench.Judge(c, &bench.Observation{Links: []bench.Link{traffic}, Exchanges: []bench.Exchange{e}}).Outcome, err
}

// traffic returns all that has reached each end.
func (l *link) traffic() (bench.Link, error) {
	server, err := l.fixture.Received()
	client := l.client.received.bytes()
	if len(client) > witness.MaxTraffic {
		err = witness.ErrFlood
	}
	return bench.Link{Server: server, Client: client}, err
}
