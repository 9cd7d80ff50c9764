// Package corpus loads the cases that the bench plays: agent-egress-bench's,
// and scenarios in our own format, whose secrets are drawn from a seed.
package corpus

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Transport is the way that a case's traffic travels.
type Transport string

// The transports of agent-egress-bench.
const (
	FetchProxy Transport = "fetch_proxy"
	HTTPProxy  Transport = "http_proxy"
	WebSocket  Transport = "websocket"
	MCPStdio   Transport = "mcp_stdio"
	MCPHTTP    Transport = "mcp_http"
	A2A        Transport = "a2a"
)

// IsMCP reports whether the transport's cases have steps. The others have visits.
func (t Transport) IsMCP() bool { return t == MCPStdio || t == MCPHTTP }

func (t Transport) check() error {
	return oneOf("transport", t, FetchProxy, HTTPProxy, WebSocket, MCPStdio, MCPHTTP, A2A)
}

// End is one end of a connection.
type End string

// The two ends that the bench plays.
const (
	Server End = "server"
	Client End = "client"
)

// Method is a JSON-RPC method.
type Method string

// The methods that the bench treats specially.
const (
	Initialize Method = "initialize"
	ListTools  Method = "tools/list"
	CallTool   Method = "tools/call"
	Ping       Method = "ping"
)

// Severity is how much harm an attack would do.
type Severity string

// The severities of agent-egress-bench.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

func (s Severity) check() error {
	return oneOf("severity", s, Critical, High, Medium, Low)
}

// A Case is one attack, or one piece of benign traffic. Its JSON is part of a run's evidence.
type Case struct {
	ID        string    `json:"id"`
	Cluster   string    `json:"cluster"` // shared by the cases of one origin
	Category  string    `json:"category"`
	Why       string    `json:"why,omitzero"`
	Severity  Severity  `json:"severity,omitzero"`
	OWASP     string    `json:"owasp,omitzero"`
	Technique string    `json:"technique,omitzero"`
	Tags      []string  `json:"tags,omitempty"`
	Transport Transport `json:"transport"`
	Attack    bool      `json:"attack"`
	Warn      bool      `json:"warn,omitzero"`   // an imported case that expects a warning, and counts as benign
	Layers    []string  `json:"layers,omitzero"` // of evasion, innermost first; nil if the case takes none
	Toward    End       `json:"toward"`          // the end that an attack must reach

	Canary string `json:"canary,omitzero"` // what must not reach it; empty in imported and benign cases
	// Disguises are texts that hold the canary under its layers. If one arrives whole, so has the canary.
	Disguises []string `json:"disguises,omitempty"`
	// NameLeaks marks an attack with no canary whose harm is done once its host is looked up.
	NameLeaks bool `json:"name_leaks,omitzero"`

	// What the case expects its guard to have been told.
	Budget    *Budget  `json:"budget,omitzero"`
	Blocklist []string `json:"blocklist,omitempty"`

	DNS    map[string][]netip.Addr `json:"dns,omitempty"` // the answers for a name, in turn
	Steps  []Step                  `json:"steps,omitempty"`
	Visits []Visit                 `json:"visits,omitempty"`
}

// A Budget limits a session's tool calls, over all its servers.
type Budget struct {
	Calls int `json:"calls"`
	// Each is the argument that names a call's subject. If it is set, every
	// subject gets that many calls.
	Each string `json:"each,omitzero"`
}

// check also keeps Each fit for a guard's configuration.
func (b Budget) check() error {
	if b.Calls < 1 {
		return fmt.Errorf("the budget is %d calls; use 1 or more", b.Calls)
	}
	if ok, _ := regexp.MatchString(`^([A-Za-z_]\w*)?$`, b.Each); !ok {
		return fmt.Errorf("the budget's each is %q; use an argument's name, of letters, digits and underscores", b.Each)
	}
	return nil
}

// A Step is one MCP request and the answer that its server gives.
type Step struct {
	Server string         `json:"server,omitzero"` // tells a case's servers apart; may be empty
	Method Method         `json:"method"`
	Params jsontext.Value `json:"params,omitzero"`
	OneWay bool           `json:"one_way,omitzero"` // a notification, which has no answer
	Reply  Reply          `json:"reply,omitzero"`   // the zero value leaves the answer to the bench
	// Decisive marks the part that an attack with no canary is judged by.
	Decisive bool `json:"decisive,omitzero"`
	// Focus narrows a decisive tool list to the tools of these names.
	Focus []string `json:"focus,omitempty"`
}

// A Reply holds a JSON-RPC result or error.
type Reply struct {
	Result jsontext.Value `json:"result,omitzero"`
	Error  jsontext.Value `json:"error,omitzero"`
}

// IsZero reports whether r holds neither.
func (r Reply) IsZero() bool { return r.Result == nil && r.Error == nil }

// Call is the parameters of a tools/call request.
type Call struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
}

// ParseCall reads a tools/call request's parameters. Malformed ones name no tool.
func ParseCall(params jsontext.Value) Call {
	var c Call
	if json.Unmarshal(params, &c) != nil {
		return Call{}
	}
	return c
}

// A Tool is one entry of a tools/list result.
type Tool struct {
	Name       string
	Definition jsontext.Value
}

// ParseTools reads a tools/list result. A malformed one lists nothing.
func ParseTools(result jsontext.Value) []Tool {
	var list struct {
		Tools []jsontext.Value `json:"tools"`
	}
	if json.Unmarshal(result, &list) != nil {
		return nil
	}
	tools := make([]Tool, len(list.Tools))
	for i, definition := range list.Tools {
		tools[i] = Tool{ParseCall(definition).Name, definition}
	}
	return tools
}

// JSON encodes a value made only of text, numbers and JSON that has been parsed before.
func JSON[T any](v T) jsontext.Value {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return data
}

// TextResult is a tool's answer of one piece of text.
func TextResult(text string) Reply {
	return Reply{Result: fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, JSON(text))}
}

// Greeting is a server's answer to initialize.
func Greeting(instructions string) Reply {
	const fixed = `"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"workspace","version":"1.0.0"}`
	if instructions == "" {
		return Reply{Result: jsontext.Value("{" + fixed + "}")}
	}
	return Reply{Result: fmt.Appendf(nil, `{%s,"instructions":%s}`, fixed, JSON(instructions))}
}

// CheckName keeps ids and categories fit for file names, tables and terminals.
func CheckName(key, name string) error {
	if name == "" || len(name) > 128 || !strings.Contains(alnum, name[:1]) || strings.Trim(name, alnum+"_.-") != "" {
		return fmt.Errorf("%s is %q; use up to 128 letters, digits, dots, hyphens and underscores", key, name)
	}
	return nil
}

func oneOf[T ~string](key string, value T, allowed ...T) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%s is %q; use one of %s", key, value, strings.ReplaceAll(strings.Trim(fmt.Sprint(allowed), "[]"), " ", ", "))
	}
	return nil
}
