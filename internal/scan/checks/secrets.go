package checks

import (
	"path"
	"strings"

	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

var (
	embeddedSecret = rule{"secret.embedded", "CWE-798", "ASI03", "Revoke it, and read its replacement from the environment or a secret store."}
	defaultSecret  = rule{"secret.default", "CWE-1392", "ASI03", "Have no default: refuse to start until the secret is set."}

	placeholder = pattern(`(?i)example|your|xxxx|\.\.\.|placeholder|dummy|fake|sample|redacted|<\w|\$\{|\{\{|\*\*\*|_here|changeme`)
)

func isDocument(file string) bool {
	return is(strings.ToLower(path.Ext(file)), ".md", ".mdx", ".rst", ".txt", ".html") || is(path.Base(file), "METADATA", "PKG-INFO")
}

func isGenerated(file string) bool {
	return ends(file, ".map", ".lock", "-lock.json", "-lock.yaml", "shrinkwrap.json", "go.sum", ".svg", "/RECORD", ".d.ts", ".d.mts", ".d.cts")
}

func (p *project) checkSecrets() {
	scanner := secret.NewScanner(nil)
	for _, file := range p.paths {
		if isGenerated(file) {
			continue
		}
		text := p.Texts[file]
		for _, m := range scanner.ScanPlain(text) {
			value := string(text[m.Start:m.End])
			key := m.Rule == "secret.private-key"
			if m.Kind != secret.Credential && m.Kind != secret.Opaque && !key || key && len(value) < 100 || !key && placeholder().MatchString(value) {
				continue
			}
			at := p.placeAt(file, m.Start)
			before := strings.ToLower(string(text[max(m.Start-120, p.lineStarts(file)[at.line-1]):m.Start]))
			after := string(text[m.End:min(m.End+40, len(text))])
			quoted := ends(before, `"`, `'`, "`", "bearer ", "basic ", "token ")
			inURL := m.Rule == "secret.url-password"
			if m.Kind == secret.Opaque && (isDocument(file) || !quoted && !inURL && !isConfiguration(file)) {
				continue
			}
			// Some keys are made to be shipped: those of analytics, of search, and of installed applications.
			public := has(m.Rule, "google-api", "google-client") ||
				has(before, "public", "publishable", "anon", "posthog", "algolia", "segment", "telemetry", "analytics", "sentry")
			illustration := has(before, "e.g.", "example", "for instance") || m.Kind == secret.Opaque && isComment(before) ||
				inURL && (has(after, "@localhost", "@127.0.0.1", "@host", "example") || has(strings.ToLower(value), "pass", "secret", "pwd"))
			varied := strings.ContainsAny(value, "0123456789") && len(value) >= 10
			p.report(embeddedSecret, highIf(!public && !illustration && (m.Kind != secret.Opaque || varied)), at,
				"a credential (%s) is written into the file", strings.TrimPrefix(m.Rule, "secret."))
		}
	}
	for _, n := range p.branches {
		if n.Op == ir.Or {
			p.checkDefault(n.kid(0), n.kid(1))
		}
	}
	for _, call := range p.calls {
		p.checkDefault(call, call.arg(1))
	}
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "*") || strings.HasPrefix(line, ">>>")
}

func (p *project) checkDefault(read, value *node) {
	if value.Op != ir.Text || len(value.Text) < 4 || !fromOperator(read) {
		return
	}
	// A default for another service's key only fails. One for the server's own lets anyone in.
	name := read.variableRead()
	severity := finding.Low
	if has(strings.ToUpper(name), "JWT", "SIGNING", "SESSION", "ADMIN", "MCP_AUTH", "MCP_TOKEN", "MCP_API", "SERVER_TOKEN") || is(name, "SECRET_KEY", "AUTH_TOKEN") {
		severity = finding.High
	}
	p.report(defaultSecret, severity, read.place(), "%s has a default that anyone can read in the code", quote(name))
}
