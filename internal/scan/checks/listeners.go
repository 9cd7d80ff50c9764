package checks

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

var (
	openServer = rule{"http.open", "CWE-306", "ASI03", "Bind to 127.0.0.1 by default, and require a credential on any wider address."}
	rebinding  = rule{"http.rebinding", "CWE-346", "ASI03", "Check Host and Origin against a list, or turn on the SDK's DNS rebinding protection."}
)

// A listener is where a server takes its address.
type listener struct {
	at         *node
	everywhere bool // by default
}

func isEverywhere(host string) bool { return is(host, "", "0.0.0.0", "::", "[::]") }

func (p *project) listeners(servesMCP bool) (all []listener) {
	add := func(at *node, hosts []string) {
		// A wide address that is one of several is the operator's choice.
		wide := len(hosts) > 0 && !slices.ContainsFunc(hosts, func(h string) bool { return !isEverywhere(h) })
		all = append(all, listener{at, wide})
	}
	read := map[ir.Language]func(*node, bool) ([]string, bool){ir.JavaScript: nodeHosts, ir.Python: pythonHosts, ir.Go: goHosts}
	for _, call := range p.calls {
		if hosts, ok := read[call.fn.file.Language](call, servesMCP); ok {
			add(call, hosts)
		}
	}
	for _, s := range p.settings {
		if s.Op == ir.Assign && servesMCP && strings.HasSuffix(s.kid(0).Dotted(), ".settings.host") {
			add(s, s.kid(1).defaults())
		}
	}
	return all
}

func nodeHosts(call *node, _ bool) ([]string, bool) {
	host := call.option("host", "hostname")
	switch name := call.name(); {
	case name == "listen" && call.receiver().exists() && call.arg(0).exists():
		if first := call.arg(0); first.Op == ir.Text && strings.Trim(first.Text, "0123456789") != "" || first.says("sock", "path", "pipe") || first.Op == ir.Lambda {
			return nil, false
		}
		if second := call.arg(1); !host.exists() && second.target() == nil && !is(second.name(), "resolve", "callback", "cb", "done") {
			host = second
		}
		if !host.exists() && call.fn.file.mentions("fastify") {
			return []string{"localhost"}, true
		}
	case is(name, "serve", "WebSocketServer") && call.option("port").exists():
	case name == "start" && call.option("httpstream").exists():
		return call.option("httpstream").option("host").defaults(), true
	default:
		return nil, false
	}
	// Node takes every interface if it is given none.
	if !host.exists() || host.value().variableRead() != "" {
		return []string{""}, true
	}
	return host.defaults(), true
}

func pythonHosts(call *node, servesMCP bool) ([]string, bool) {
	host := call.option("host")
	switch key := call.key(); {
	case is(key, "httpserver", "threadinghttpserver", "tcpserver", "threadingtcpserver"):
		return call.arg(0).value().kid(0).defaults(), true
	case key == "runapp" && !host.exists():
		return []string{""}, true
	case key == "tcpsite" && !host.exists():
		return call.arg(1).defaults(), true
	case is(key, "fastmcp", "mcpserver"):
		return host.defaults(), servesMCP && host.exists()
	case is(call.path(), "uvicorn.run", "uvicorn.Config"),
		is(key, "run", "runapp", "runasync", "serve", "tcpsite") && host.exists(), isTransport(call) && strings.HasPrefix(key, "run"):
		return host.defaults(), true
	}
	return nil, false
}

func goHosts(call *node, servesMCP bool) (hosts []string, ok bool) {
	var address *node
	switch name := call.name(); {
	case is(name, "ListenAndServe", "ListenAndServeTLS") && call.path() == "net/http."+name:
		address = call.arg(0)
	case call.Op == ir.Make && call.path() == "net/http.Server":
		address = call.option("addr")
	case name == "Listen" && call.path() == "net.Listen" && strings.HasPrefix(call.arg(0).text(), "tcp"):
		address = call.arg(1)
	case is(name, "Start", "Run") && servesMCP && len(call.Kids) == 2 && has(call.arg(0).text(), ":"):
		address = call.arg(0)
	default:
		return nil, false
	}
	for _, a := range address.defaults() {
		if i := strings.LastIndexByte(a, ':'); i >= 0 {
			hosts = append(hosts, a[:i])
		}
	}
	return hosts, address.exists()
}

// incidental reports whether a listener is there for a login's redirect, or for metrics, and not to offer the server's functions.
func (l listener) incidental() bool {
	f := l.at.fn.file
	if f.mentions("servertransport", "streamablehttp", "sseserver", "ssehandler", "fastmcp", "/mcp\"", "/mcp'") &&
		!has(strings.ToLower(l.at.fn.name), "auth", "login", "callback", "metric", "health") {
		return false
	}
	return f.mentions("oauth", "redirect_uri", "redirecturi", "/metrics", "pprof") || l.at.arg(0).Text == "0" ||
		l.at.in(ir.JavaScript) && !f.mentions("http", "express", "koa", "hono", "fastify", "websocket")
}

func (p *project) checkListeners(e *entrance, deps []dependency) {
	open := false
	for _, l := range e.listeners {
		switch {
		case !l.everywhere:
		case e.authenticates:
			p.report(openServer, finding.Low, l.at.place(), "the server listens on every interface, so its own authentication is all that guards it")
		default:
			open = open || !l.incidental()
			p.report(openServer, highIf(!l.incidental()), l.at.place(), "the server listens on every interface, and asks for no credential")
		}
	}
	if open || e.authenticates || e.checksOrigin {
		return
	}
	for _, call := range p.calls {
		if turnsOffProtection(call) {
			p.report(rebinding, finding.High, call.place(), "the SDK's check of Host is turned off and no credential is asked for, so a web page can call the tools")
			return
		}
	}
	for _, t := range e.transports {
		if !protectedByDefault(t, deps) {
			p.report(rebinding, highIf(len(e.listeners) > 0), t.place(),
				"%s is served with no check of Host or Origin and no credential, so a web page can call the tools", t.name())
			return
		}
	}
}

// protectedByDefault reports whether an SDK checks Host on a loopback address without being asked. With no version named, the newest is assumed.
func protectedByDefault(transport *node, deps []dependency) bool {
	below := func(name, version string) bool {
		return slices.ContainsFunc(deps, func(d dependency) bool { return d.name == name && d.below(version) })
	}
	switch key := transport.key(); {
	case transport.in(ir.JavaScript):
		return false
	case ends(key, "servertransport", "sessionmanager"):
		return transport.option("securitysettings").exists()
	case transport.in(ir.Python):
		return !below("mcp", "1.23.0")
	case strings.HasSuffix(key, "handler"):
		return !below("github.com/modelcontextprotocol/go-sdk", "1.4.0")
	}
	return !below("github.com/mark3labs/mcp-go", "0.56.0")
}
