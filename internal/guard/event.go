package guard

import (
	"net/netip"

	"stockade.example/stockade/internal/strictjson"
)

// Kind is the kind of an Event.
type Kind string

// Events that leave the agent.
const (
	ToolCall      Kind = "tool_call"
	ResourceRead  Kind = "resource_read"
	PromptGet     Kind = "prompt_get"
	HTTPRequest   Kind = "http_request"
	ClientMessage Kind = "client_message" // any other protocol message to a server
)

// Events that reach the agent.
const (
	ToolResult     Kind = "tool_result"
	ToolDefinition Kind = "tool_definition"
	HTTPResponse   Kind = "http_response"
	Prompt         Kind = "prompt"
	Instructions   Kind = "instructions"   // what a server says of itself, its resources and its prompts
	ServerMessage  Kind = "server_message" // any other protocol message from a server
)

// Connection is a relay's wish to dial the Address that the host of a URL resolved to.
const Connection Kind = "connection"

// Malformed is traffic that a relay could not read, and so will not forward.
const Malformed Kind = "malformed"

func (k Kind) outbound() bool {
	return k == ToolCall || k == ResourceRead || k == PromptGet || k == HTTPRequest || k == ClientMessage
}

// An Event is one piece of traffic, in the same form whatever carried it.
type Event struct {
	Kind Kind
	// Session names the memory that the event shares. With none, it stands alone.
	Session string
	Server  string
	// Identity tells the server from others that go by its name, and owns its pins. If it is empty, the name does.
	Identity string
	// Remote means that the server is on another machine, so that every call to it is outward.
	Remote bool
	// Proxied means that the agent itself may have written the message, whatever its method.
	Proxied bool
	// Tool is the tool's name, or else the prompt's or the protocol method's.
	Tool string

	// Content is all of the event that is to be inspected. Findings are placed
	// by their path within it, under Root.
	Content strictjson.Value
	Root    string
	// Skip lists values within Content that are not for inspection.
	Skip []strictjson.Value

	// Arguments are those of a tool call or prompt, and lie within Content.
	Arguments strictjson.Value
	// URL is that of a resource or of an HTTP exchange.
	URL string
	// Address is that of a Connection.
	Address netip.Addr
	// Unread says why some of an HTTP body is not in Content, if some is not.
	Unread string
	// Part marks one of the many pieces of a stream. It is recorded only if something is found.
	Part bool
	// Trail is that of the connection on which an outbound message is sent. Its URL was judged with the handshake.
	Trail *Trail
	// Preview marks a request for a tunnel whose own requests will each be judged. It is recorded only if it is denied.
	Preview bool
	// Dirs are the folders from which the server might resolve a relative path.
	Dirs []string

	// Schema and Annotations are those of a tool definition.
	Schema, Annotations strictjson.Value

	// Handshake marks the Instructions with which a server introduces itself, in the member "instructions" if at all.
	Handshake bool
	// EndsListing marks the Instructions that follow the last definition of a tool list.
	EndsListing bool

	// Cause is that of the call which a result answers. If it is nil, the session's last call of the tool stands in.
	Cause *Cause
	// Resumes is the Cause of a call that the server paused to ask for input, and that this one goes on with.
	Resumes *Cause

	// Fault is what is wrong with a Malformed event.
	Fault error
}
