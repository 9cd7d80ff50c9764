package checks

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

var (
	unverifiedTLS = rule{"tls.unverified", "CWE-295", "ASI07", "Leave verification on, and trust a private authority by its certificate."}
	cleartext     = rule{"http.cleartext", "CWE-319", "ASI07", "Use https."}
)

func (p *project) checkTLS() {
	for _, n := range slices.Concat(p.settings, p.calls) {
		if !skipsVerification(n) {
			continue
		}
		if n.Op == ir.Pair && overSocket(n.parent()) {
			continue
		}
		if n.optional("insecure", "verif", "skip", "ignore", "selfsigned", "allow", "reject",
			"disable", "trust", "unsafe", "strict", "validat", "sslmode", "localhost", "cert") ||
			has(strings.ToLower(n.fn.title()), "insecure", "unverified", "noverify", "no_verify") ||
			n.Op == ir.Pair && n.parent().says("verifypeercertificate", "verifyconnection") {
			p.report(unverifiedTLS, finding.Low, n.place(), "a setting can turn off the check of TLS certificates")
		} else {
			p.report(unverifiedTLS, finding.High, n.place(), "TLS certificates are not checked, so anyone on the path can pose as the other side")
		}
	}
}

// overSocket reports whether a client, or its options, name a Unix socket, so that nothing crosses a network.
func overSocket(client *node) bool {
	return client.option("uds", "socketpath").exists() || client.option("transport").value().option("uds").exists() ||
		client.option("connector").value().key() == "unixconnector"
}

func skipsVerification(n *node) bool {
	if n.Op == ir.Call || n.Op == ir.Make {
		return n.name() == "_create_unverified_context"
	}
	key, value := n.setting()
	// A variable only holds the choice. It is reported where it is used.
	if n.Op != ir.Pair && n.kid(0).Op != ir.Field || n.Op == ir.Assign && is(n.kid(0).kid(0).name(), "self", "this") {
		return false
	}
	switch key {
	case "rejectunauthorized", "strictssl":
		return value.always("false")
	case "insecureskipverify":
		return value.always("true")
	case "nodetlsrejectunauthorized":
		return value.always("0")
	case "verifymode", "certreqs":
		return value.name() == "CERT_NONE" || value.Text == "CERT_NONE"
	case "createdefaulthttpscontext":
		return value.name() == "_create_unverified_context"
	case "checkserveridentity":
		f := value.function()
		return f != nil && !f.body.contains(func(m *node) bool { return m.Op == ir.Call || m.Op == ir.If })
	case "verify", "verifyssl", "verifycerts", "sslverify", "ssl":
		call := n.parent()
		if !n.in(ir.Python) || n.Op == ir.Pair && call.Op != ir.Call || has(call.key(), "decode") || !value.always("false") {
			return false
		}
		if key == "ssl" { // elsewhere it means no TLS at all
			return n.fn.file.mentions("aiohttp") && is(call.key(), "tcpconnector", "get", "post", "put", "request")
		}
		return key != "verify" || n.fn.file.mentions("requests", "httpx", "boto", "hvac", "urllib")
	}
	return false
}

// sendsRequest reports whether a call makes an HTTP request, or a client for them.
func sendsRequest(call *node) bool {
	if call.Op != ir.Call {
		return false
	}
	switch key := call.key(); key {
	case "fetch", "urlopen", "urlretrieve", "axios", "got", "ky", "newrequest", "newrequestwithcontext":
		return true
	case "get", "post", "put", "patch", "delete", "request", "postform", "do", "create", "client", "asyncclient", "clientsession", "stream":
		library := func(n *node) bool {
			root, _, _ := strings.Cut(n.path(), ".")
			return is(root, "requests", "httpx", "httpx2", "aiohttp", "urllib", "urllib3", "axios", "got", "ky", "http", "https", "net/http", "undici")
		}
		from := call.receiver().value()
		return library(call) && !has(call.path(), "Header") || (from.Op == ir.Call || from.Op == ir.Make) && library(from) && !has(from.key(), "get", "post", "server") ||
			strings.HasPrefix(call.arg(0).text(), "http")
	}
	return false
}

// remoteHost returns the host of a URL of the scheme, if it is spelt out and is not this machine or a bare name on its network.
func remoteHost(url, scheme string) string {
	url, _, _ = strings.Cut(url, unknown)
	u, ok := address.ParseURL(url)
	if !ok || !strings.HasPrefix(url, scheme) || len(u.Hosts) == 0 {
		return ""
	}
	h := u.Hosts[0]
	if h.IsLoopback() || h.Scope() == address.Metadata || !strings.Contains(h.Name, ".") || h.Name == "0.0.0.0" || ends(h.Name, ".local", "docker.internal", ".svc") {
		return ""
	}
	return h.Name
}

func (p *project) checkCleartext() {
	for _, call := range p.calls {
		if !sendsRequest(call) && !ends(call.key(), "clienttransport", "sseclient", "httpclient") {
			continue
		}
		host := ""
		for _, a := range append(call.from(1), call.option("baseurl", "url", "prefixurl")) {
			if a.Op == ir.Pair {
				continue
			}
			u := a.origin(func(n *node) bool { return n.Op == ir.Text && strings.HasPrefix(n.Text, "http://") })
			if u != nil && (a.Node == call.arg(0).Node || strings.HasPrefix(a.text(), "http://")) {
				host = remoteHost(u.Text, "http://")
			}
		}
		if host == "" || overSocket(call) {
			continue
		}
		credential := func(n *node) bool {
			return fromOperator(n) || n.Op == ir.Pair && (isCredential(n.Text) || n.Text == "auth")
		}
		if call.derives(credential) || call.in(ir.Go) && call.fn.body.says("authorization", "apikey", "setbasicauth", "xauth") ||
			call.fn.body.says("authorization") && call.fn.at != nil {
			p.report(cleartext, finding.High, call.place(), "a credential goes to %s over plain HTTP", quote(host))
		} else {
			p.report(cleartext, finding.Low, call.place(), "%s is reached over plain HTTP", quote(host))
		}
	}
}
