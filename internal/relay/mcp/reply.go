package mcp

import (
	"fmt"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

type errorCode int

const (
	codeParse    errorCode = -32700
	codeInvalid  errorCode = -32600
	codeInternal errorCode = -32603
	// codeRefused lies outside the range that JSON-RPC and MCP reserve.
	codeRefused errorCode = -31403
)

// errorReply answers a request with an error. A nil id is written as null.
func errorReply(id strictjson.Value, code errorCode, text string) strictjson.Value {
	if id == nil {
		id = strictjson.Value("null")
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, strictjson.Quote(text))
}

// refusal answers a request that the guard stopped, or whose reply it stopped.
// For a tool call that is a result, because clients show errors to no model.
func refusal(r *request, d guard.Decision) strictjson.Value {
	if r.method != methodCallTool {
		return errorReply(r.id, codeRefused, d.Explain())
	}
	resultType := ""
	if r.stateless {
		resultType = `"resultType":"complete",`
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{%s"content":[{"type":"text","text":%s}],"isError":true}}`,
		r.id, resultType, strictjson.Quote(d.Explain()))
}
