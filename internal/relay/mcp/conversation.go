// Package mcp relays the Model Context Protocol between a client and a server.
// It turns messages into guard Events and carries out the Decisions. It holds
// no rules, and forwards the original bytes unless a Decision changes them.
package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
)

// A Decider judges events, and takes the answers to its requests for approval.
// It must be safe for concurrent use.
type Decider interface {
	Decide(guard.Event) guard.Decision
	DecidePage(tools []guard.Event) []guard.Decision
	Asks() bool
	Answer(reviewID string, a session.Answer) error
	Waiting() (reviewIDs []string, err error)
}

// Config describes one guarded conversation.
type Config struct {
	Guard           Decider
	Session, Server string
	// Identity is the name under which the server is pinned, if that is not Server.
	Identity string
	// MessageBytes limits one message.
	MessageBytes int
	// Dirs are the folders from which the server might resolve a relative path.
	Dirs []string
	// Diagnostics gets a line for each thing refused, dropped or diverted.
	Diagnostics io.Writer
	// RefusalCode, unless it is 0, makes every refusal a JSON-RPC error with that code.
	RefusalCode int32

	// remote means that whatever a call carries leaves this machine.
	remote bool
	// unasked means that the client might be the agent itself, so it is asked nothing, and no part of its messages is taken on trust.
	unasked bool
	// mirrored means that the transport copies some arguments into headers.
	mirrored bool
	sign     Signer
}

// A side is the client or the server, as the sender of a message.
type side struct {
	name    string
	parse   func([]byte) (strictjson.Value, error)
	pending pending // its requests
	peer    *side

	// turn is held by a transport that brings a side's frames by many routes at once.
	turn  sync.Mutex
	route route // of the frame in hand
}

// A route is how a frame came. Over stdio there is only one, the zero value.
type route struct {
	// exchange awaits whatever comes of the frame's requests.
	exchange *exchange
	// headers are those that came with the frame and say more than it does.
	headers []strictjson.Member
	// answers are the requests that it was a reply to, if the transport knows.
	answers []*request
	// strays means that a response may answer a request which another replica relayed.
	strays bool
}

// A conversation is the protocol's state between one client and one server,
// whatever the transport. The two sides' frames may be handled concurrently,
// and each side's one at a time.
type conversation struct {
	Config
	client, server *side
	prompts        prompts
	*history

	// The history's lock guards what the handshake said.
	revision string
	forms    bool // whether the client can show one
}

func newConversation(config Config) *conversation { return newHistory().converse(config) }

func (h *history) converse(config Config) *conversation {
	client := &side{name: "client", parse: strictjson.Parse}
	server := &side{name: "server", parse: strictjson.ParseTruncated, peer: client}
	client.peer = server
	return &conversation{Config: config, client: client, server: server, history: h}
}

// An outcome is what to send because of one frame.
type outcome struct {
	onward []strictjson.Value // to the other side
	back   []strictjson.Value // to the sender
}

func forward(v strictjson.Value) outcome { return outcome{onward: []strictjson.Value{v}} }
func answer(v strictjson.Value) outcome  { return outcome{back: []strictjson.Value{v}} }

func (o *outcome) add(more outcome) {
	o.onward, o.back = append(o.onward, more.onward...), append(o.back, more.back...)
}

// frame handles one line or event from a side.
func (c *conversation) frame(from *side, data []byte) outcome {
	v, err := from.parse(data)
	switch {
	case err != nil:
		return c.unreadable(from, data, sniff(data), codeParse, err)
	case v.Kind() == strictjson.Array && (from == c.client || sniff(v).protocol()):
		return c.batch(from, v)
	}
	out, settled := c.message(from, v, nil)
	if refusals := settled.takeRefusals(); refusals != nil {
		out.onward = append(out.onward, strictjson.NewArray(refusals...))
	}
	return out
}

// message handles one message. A request joins the batch in, if there is one;
// a response returns the batch that its request was in.
func (c *conversation) message(from *side, v strictjson.Value, in *batch) (outcome, *batch) {
	m, err := parseMessage(v)
	if headers := from.route.headers; headers != nil {
		m.extra = append(m.extra, strictjson.Member{Name: "headers", Value: strictjson.NewObject(headers...)})
	}
	switch {
	case err != nil:
		return c.unreadable(from, v, sniff(v), codeInvalid, err), nil
	case m.method != "":
		return c.request(from, m, in), nil
	case from == c.client && c.isOurs(m.id):
		return c.answered(m.id, m.result), nil
	case from == c.client && c.answeredElsewhere(m):
		return outcome{}, nil
	case !m.id.IsSet() && m.failure.IsSet():
		// An error with no id is a peer's complaint about something that it could not read.
		return c.response(from, m, &request{}), nil
	}
	r := from.peer.pending.take(m.id)
	if r == nil && from.route.strays && validID(m.id) && !from.peer.pending.holds(m.id) {
		r = stray(m)
	}
	if r == nil {
		c.report("dropped a response from the %s: no request with its id is waiting", from.name)
		return outcome{}, nil
	}
	return c.response(from, m, r), r.batch
}

// unreadable refuses a frame, and fails whichever request depended on it.
func (c *conversation) unreadable(from *side, data []byte, s *sniffer, code errorCode, fault error) outcome {
	if from == c.server && !s.protocol() {
		if c.mirrored { // over HTTP it is no line of a log, and may echo our credentials
			c.report("dropped an event from the server that is not JSON-RPC")
			return outcome{}
		}
		// Many servers log to standard output.
		fmt.Fprintln(c.Diagnostics, safetext.Line(safetext.Clip(string(bytes.TrimRight(data, "\r\n")), 64<<10)))
		return outcome{}
	}
	text := c.malformed(from, fault)
	switch {
	case s.call || !s.answer && from == c.client:
		if s.id == nil && from == c.server {
			return outcome{}
		}
		return answer(errorReply(s.id, code, text))
	case from == c.client && c.isOurs(s.id):
		return c.answered(s.id, nil)
	case s.id != nil:
		return fail(text, from.peer.pending.take(s.id))
	case s.answer && from.route.answers != nil:
		return fail(text, from.peer.pending.drop(from.route.answers)...)
	case s.answer:
		// It answered something, and waiting to learn what would hang that request.
		return fail(text, from.peer.pending.abandon(nil)...)
	}
	return outcome{}
}

// malformed records a message that cannot be forwarded, and words the refusal.
func (c *conversation) malformed(from *side, fault error) string {
	return c.decide(guard.Event{Kind: guard.Malformed, Fault: fmt.Errorf("a message from the %s: %w", from.name, fault)}).Explain()
}

// fail answers requests in the place of a peer who cannot.
func fail(text string, requests ...*request) outcome {
	var out outcome
	for _, r := range requests {
		if r != nil {
			out.onward = append(append(out.onward, errorReply(r.id, codeInternal, text)), r.batch.takeRefusals()...)
		}
	}
	return out
}

// serverGone fails every call that is waiting, and any that follow.
func (c *conversation) serverGone(why string) outcome {
	out := fail("Stockade: "+why, c.client.pending.abandon(errors.New(why))...)
	out.onward = append(c.stopAsking(why).back, out.onward...)
	return out
}

func (c *conversation) decide(e guard.Event) guard.Decision {
	e.Session, e.Server, e.Identity, e.Proxied = c.Session, c.Server, c.Identity, c.unasked
	d := c.Guard.Decide(e)
	c.reportDecision(e, d)
	return d
}

func (c *conversation) reportDecision(e guard.Event, d guard.Decision) {
	// Hiding a tool that the policy does not list is routine.
	if d.Verdict != guard.Allow && (e.Kind != guard.ToolDefinition || len(d.Findings) > 0) {
		c.report("%s", d.Summary())
	}
}

func (c *conversation) report(format string, args ...any) {
	fmt.Fprintf(c.Diagnostics, "stockade: %s\n", safetext.Line(fmt.Sprintf(format, args...)))
}
