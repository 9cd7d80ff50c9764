package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"stockade.example/stockade/internal/strictjson"
)

// The methods that the relay looks into.
const (
	methodInitialize = "initialize"
	methodListTools  = "tools/list"
	methodCallTool   = "tools/call"
	methodRead       = "resources/read"
	methodSubscribe  = "resources/subscribe"
	methodListen     = "subscriptions/listen"
	methodGetPrompt  = "prompts/get"
	methodDiscover   = "server/discover"
	methodSample     = "sampling/createMessage"
	methodElicit     = "elicitation/create"
	methodListRoots  = "roots/list"
	methodCancelled  = "notifications/cancelled"

	methodInitialized = "notifications/initialized"
)

var knownMethods = []string{methodInitialize, methodListTools, methodCallTool, methodRead, methodSubscribe, methodListen, methodGetPrompt, methodElicit}

// batchRevision is the one protocol revision that has batches.
const batchRevision = "2025-03-26"

// A message is one JSON-RPC request, notification or response.
type message struct {
	raw     strictjson.Value
	id      strictjson.Value
	method  string // empty in a response
	params  strictjson.Value
	result  strictjson.Value
	failure strictjson.Value
	extra   []strictjson.Member
}

func (m message) isRequest() bool { return m.method != "" && m.id != nil }

// field shortens the many calls of Pick.
func field(name string, into *strictjson.Value) strictjson.Field {
	return strictjson.Field{Name: name, Into: into}
}

func parseMessage(v strictjson.Value) (message, error) {
	m := message{raw: v}
	if v.Kind() != strictjson.Object {
		return m, errors.New("a message must be a JSON object")
	}
	var version, method strictjson.Value
	var err error
	m.extra, err = v.Split(field("jsonrpc", &version), field("id", &m.id), field("method", &method),
		field("params", &m.params), field("result", &m.result), field("error", &m.failure))
	if err != nil {
		return m, err
	}
	m.method = method.Text()
	switch {
	case version.Text() != "2.0":
		return m, errors.New(`"jsonrpc" must be "2.0"`)
	case method != nil && m.method == "":
		return m, errors.New(`"method" must be a name`)
	case method != nil && (m.result != nil || m.failure != nil):
		return m, errors.New("a message cannot be both a request and a response")
	case method == nil && m.result == nil && !m.failure.IsSet():
		return m, errors.New(`a message needs a "method", a "result" or an "error"`)
	case m.result.IsSet() && m.failure.IsSet():
		return m, errors.New(`a response cannot have both a "result" and an "error"`)
	case m.isRequest() && !validID(m.id):
		return m, errors.New(`"id" must be a string or an integer`)
	case len(m.id) > maxIDBytes:
		return m, fmt.Errorf(`"id" is longer than the limit of %d bytes`, maxIDBytes)
	}
	for _, known := range knownMethods {
		if m.method != known && resembles(m.method, known) {
			return m, fmt.Errorf("method %q is a misspelling of %q that some servers would accept", m.method, known)
		}
	}
	return m, nil
}

// resembles reports whether a lenient peer would take method for known.
func resembles(method, known string) bool {
	return strings.EqualFold(strings.Trim(method, " \t\r\n\x00"), known)
}

const maxIDBytes = 4 << 10

func validID(id strictjson.Value) bool {
	return id.Kind() == strictjson.String || id.Kind() == strictjson.Number && !bytes.ContainsAny(id, ".eE")
}

const revisionKey = "io.modelcontextprotocol/protocolVersion"

// stateless reports whether a request belongs to the revisions with no handshake.
func (m message) stateless() bool {
	return m.params.Get("_meta", revisionKey) != nil
}

// body returns the part of a message that carries its content, and that part's name.
func (m message) body() (string, strictjson.Value) {
	switch {
	case m.method != "":
		return "params", m.params
	case m.failure.IsSet():
		return "error", m.failure
	}
	return "result", m.result
}
