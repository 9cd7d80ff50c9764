package checks

import (
	"slices"

	"stockade.example/stockade/internal/scan/ir"
)

var unlimitedBody = rule{"body.unlimited", "CWE-770", "ASI08", "Count the bytes as they are read, and stop at a limit."}

func (p *project) checkBodies() {
	// Middleware elsewhere may set the limit.
	if p.names("MaxBytesHandler", "RequestBodyLimitMiddleware", "bodyLimit") || slices.ContainsFunc(p.callers["MaxBytesReader"], func(call *node) bool {
		return call.parent().Op == ir.Assign && (call.fn.name == "ServeHTTP" || call.fn.body.says("servehttp")) && call.fn.inUse()
	}) || slices.ContainsFunc(p.functions, func(f *function) bool {
		return f.file.Language == ir.Python && f.answersHTTP() && f.body.says("413") && f.body.says("callnext", "receive") && f.inUse()
	}) {
		return
	}
	for _, n := range slices.Concat(p.calls, p.loops) {
		if reads, gathers := readsBody(n); reads && !limited(n) {
			p.report(unlimitedBody, highIf(gathers), n.place(), "a request's body is read into memory with no limit on its size")
		}
	}
}

// isIncoming reports whether n is a parameter that holds a request to this server.
func isIncoming(n *node) bool {
	values, f := n.fn.lookup(n.Text)
	return n.Op == ir.Name && is(n.Text, "req", "request", "r") && f != nil && f.at != nil && len(values) == 0
}

// readsBody reports whether n reads a request's body, and whether it is the project's own code that gathers it.
func readsBody(n *node) (reads, gathers bool) {
	if n.Op == ir.Loop {
		from := n.kid(1)
		return (n.in(ir.JavaScript) && isIncoming(from) || from.name() == "stream" && isIncoming(from.receiver())) && keeps(n.kid(2)), true
	}
	switch name, first := n.name(), n.arg(0); {
	case name == "on":
		return first.Text == "data" && isIncoming(n.receiver()) && keeps(n.arg(1).value()), true
	case is(name, "ReadAll", "NewDecoder"):
		return first.name() == "Body" && isIncoming(first.kid(0)) && !n.fn.body.says("roundtrip") && n.fn.name != "RoundTrip", name == "ReadAll"
	case is(name, "body", "json") && n.in(ir.Python):
		return isIncoming(n.receiver()) && n.fn.file.mentions("starlette", "fastapi", "custom_route"), name == "body"
	case name == "read":
		return n.receiver().name() == "rfile" && first.Op != ir.Number, true
	}
	return false, false
}

func keeps(body *node) bool {
	return body.contains(func(n *node) bool {
		return n.Op == ir.Assign || n.Op == ir.Declare || is(n.name(), "push", "append", "extend")
	})
}

// limited reports whether the function that reads a body compares a size, or wraps the body in a limit.
func limited(read *node) bool {
	return read.onlyIf("limit", "max") || read.fn.body.contains(func(n *node) bool {
		if is(n.name(), "MaxBytesReader", "LimitReader") || n.Op == ir.Call && n.name() == "min" {
			return true
		}
		compares := n.Op == ir.Binary && is(n.Text, "<", ">") && n.kid(1).Text != "0"
		inTime := n.Line <= read.Line || !read.in(ir.Go) && read.name() != "body"
		return compares && inTime && n.says("len", "size", "bytes", "total", "received", "max", "limit")
	})
}
