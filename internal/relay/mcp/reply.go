package mcp

import (
	"cmp"
	"fmt"

	"stockade.example/stockade/internal/strictjson"
)

type errorCode int

const (
	codeParse    errorCode = -32700
	codeInvalid  errorCode = -32600
	codeInternal errorCode = -32603
	codeMismatch errorCode = -32020 // of a header and the body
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

// refusalCode is the code of an error that is a refusal.
func (c *conversation) refusalCode() errorCode { return cmp.Or(errorCode(c.RefusalCode), codeRefused) }

// refuse answers one of a side's requests that will not go on, unless it has no id or has been answered.
func (c *conversation) refuse(s *side, r *request, why string) outcome {
	if !s.pending.remove(r) {
		return outcome{}
	}
	return answer(c.notRun(r, why))
}

// notRun answers a request that the guard stopped, or whose reply it stopped.
// By default a tool call gets a result, because clients show errors to no model.
func (c *conversation) notRun(r *request, why string) strictjson.Value {
	if r.method != methodCallTool || c.RefusalCode != 0 {
		return errorReply(r.id, c.refusalCode(), why)
	}
	resultType := ""
	if r.stateless {
		resultType = `"resultType":"complete",`
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{%s"content":[{"type":"text","text":%s}],"isError":true}}`,
		r.id, resultType, strictjson.Quote(why))
}
