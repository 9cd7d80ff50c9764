package guard

import (
	"bytes"
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// An outboundValue is one value that the agent is sending, and knows which of its secrets
// stand where a credential belongs.
type outboundValue struct {
	in      *inspection
	leaf    *strictjson.Leaf
	path    func() string
	urls    urlReader
	checked int
}

// maxCredentials bounds the secrets in one value that can pass as credentials.
const maxCredentials = 200

// authenticates reports whether m is a credential on its way to be used: in an
// authentication header or a signed URL, and bound for its own issuer.
func (p *outboundValue) authenticates(m secret.Match) bool {
	hosts := p.in.hosts
	if p.checked++; p.checked > maxCredentials || m.Kind == secret.Private || len(hosts) == 0 {
		return false
	}
	issuer := !slices.ContainsFunc(hosts, func(h address.Host) bool { return !m.IssuedBy(h.Name) })
	// A password that belongs to another address or setting is no token for this host.
	if !issuer && (m.Kind != secret.Opaque || m.Rule == "secret.url-password" || m.Rule == "secret.password") {
		return false
	}
	if p.inHeader(m) {
		return true
	}
	// A URL in a body is data like any other.
	u, ok := p.urls.around(m)
	return ok && p.isDestination(u) && (u.signed || issuer && u.inCredentialPlace)
}

var headerPaths = []string{"headers", "arguments.headers", "arguments.options.headers"}

func (p *outboundValue) inHeader(m secret.Match) bool {
	text, key := p.urls.text, string(p.leaf.Key())
	if isAuthHeader(key) && slices.ContainsFunc(headerPaths, func(parent string) bool { return p.path() == parent+"."+key }) {
		return true
	}
	// In a command, every copy of it must be in a header.
	value, inHeaders := text[m.Start:m.End], 0
	for _, c := range p.in.commands {
		for _, header := range c.Headers {
			if name, rest, _ := strings.Cut(header, ":"); isAuthHeader(name) && c.source.Holds(p.leaf.Raw) {
				inHeaders += strings.Count(rest, string(value))
			}
		}
	}
	return inHeaders > 0 && inHeaders >= bytes.Count(text, value)
}

func (p *outboundValue) isDestination(u foundURL) bool {
	return slices.ContainsFunc(p.in.destinations, func(d destination) bool {
		return d.source.Holds(p.leaf.Raw) && d.Written == u.Written && d.Rest == u.Rest
	})
}

var authWords = words.NewSet(`authorization auth cookie token apikey key jwt assertion`)

// isAuthHeader takes Authorization, Cookie, X-Api-Key, Private-Token and the like.
func isAuthHeader(name string) bool {
	return !strings.ContainsAny(name, ".[") && authWords[words.Last(name)]
}

// A urlReader finds the URLs in a text that its secrets are part of.
type urlReader struct {
	text  []byte
	looks int
}

type foundURL struct {
	address.URL
	// inCredentialPlace means that the secret is the password, or the value of a parameter for a credential.
	inCredentialPlace bool
	// signed means that as well, the URL has a signature.
	signed bool
}

const maxURLBytes = 8 << 10

var (
	signatureParameters  = []string{"x-amz-signature", "x-goog-signature", "signature", "sig"}
	credentialParameters = []string{
		"x-amz-credential", "x-amz-security-token", "awsaccesskeyid", "x-goog-credential", "googleaccessid",
		"key", "api_key", "apikey", "token", "access_token", "jwt",
	}
)

func (r *urlReader) around(m secret.Match) (foundURL, bool) {
	if m.Start == 0 || strings.IndexByte("=:/", r.text[m.Start-1]) < 0 {
		return foundURL{}, false
	}
	if r.looks++; r.looks > maxCredentials {
		return foundURL{}, false
	}
	const enders = " \t\r\n\"'`<>()"
	before, after := r.text[max(m.Start-maxURLBytes, 0):m.Start], r.text[m.Start:min(m.Start+maxURLBytes, len(r.text))]
	before = before[bytes.LastIndexAny(before, enders)+1:]
	if end := bytes.IndexAny(after, enders); end >= 0 {
		after = after[:end]
	}
	// JSON inside a result's text may still have its ampersands escaped.
	plain := strings.NewReplacer(`\u0026`, "&", "&amp;", "&")
	head := plain.Replace(string(before))
	parsed, ok := address.ParseURL(head + plain.Replace(string(after)))
	if !ok {
		return foundURL{}, false
	}
	u := foundURL{URL: parsed}
	if !strings.Contains(head, "?") {
		u.inCredentialPlace = strings.Count(head, "/") == 2 && bytes.HasPrefix(r.text[m.End:], []byte("@"))
		return u, true
	}
	name := strings.ToLower(strings.TrimSuffix(head[strings.LastIndexAny(head, "?&")+1:], "="))
	u.inCredentialPlace = slices.Contains(credentialParameters, name) || slices.Contains(signatureParameters, name)
	query := strings.ToLower(u.Rest)
	u.signed = u.inCredentialPlace && slices.ContainsFunc(signatureParameters, func(s string) bool {
		return strings.Contains(query, "&"+s+"=") || strings.Contains(query, "?"+s+"=")
	})
	return u, true
}

// signs reports whether m is part of the signature of a URL that leads to its own issuer.
func (r *urlReader) signs(m secret.Match) bool {
	if m.Kind == secret.Private {
		return false
	}
	u, ok := r.around(m)
	return ok && u.signed && len(u.Hosts) == 1 && (m.Kind == secret.Opaque || m.IssuedBy(u.Hosts[0].Name))
}
