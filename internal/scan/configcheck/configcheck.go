// Package configcheck finds flaws in the way that a client is told to reach its servers.
package configcheck

import (
	"bytes"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"stockade.example/stockade/internal/clientconfig"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/words"
)

type rule struct{ id, cwe, owasp, fix string }

var (
	unpinned  = rule{"config.unpinned", "CWE-829", "ASI04", "Name the exact version that you reviewed: NAME@1.2.3, NAME==1.2.3, a commit or an image's digest."}
	embedded  = rule{"config.secret", "CWE-798", "ASI03", "Keep it in the environment or a keychain and refer to it by a variable. Replace it if the file was ever shared."}
	plainHTTP = rule{"config.plain-http", "CWE-319", "ASI07", "Use https, or a tunnel to a port on this machine."}
)

// A check is the work on one file.
type check struct {
	file    string
	secrets *secret.Scanner
	found   []finding.Finding
}

// Run checks the servers of a file, and the rest of its text for secrets.
func Run(file string, text []byte, servers []clientconfig.Server) []finding.Finding {
	c := &check{file: file, secrets: secret.NewScanner(nil)}
	for _, s := range servers {
		c.secretsOf(s)
		if !s.Disabled {
			c.packagesOf(s.Unwrapped())
			c.addressesOf(s.Unwrapped())
		}
	}
	c.straySecrets(text)
	return c.found
}

func (c *check) report(r rule, severity finding.Severity, line int, format string, args ...any) {
	c.found = append(c.found, finding.Finding{
		Rule: r.id, CWE: r.cwe, OWASP: r.owasp, Severity: severity, Confidence: 0.9,
		File: c.file, Line: line, Message: fmt.Sprintf(format, args...), Fix: r.fix,
	})
}

// variable matches the ways in which clients and shells refer to a value kept elsewhere.
var variable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{[^}]*\}|\$[A-Z_][A-Z0-9_]*\b|%[A-Z_][A-Z0-9_]{2,}%|\{\{[^}]*\}\}`)
})

func (c *check) holdsSecret(name, text string) bool {
	// A variable's default is written in the file, and the variable itself is not.
	text = variable().ReplaceAllStringFunc(text, func(use string) string {
		if _, fallback, ok := strings.Cut(use, ":-"); ok {
			return strings.TrimSuffix(fallback, "}")
		}
		return "${X}"
	})
	return slices.ContainsFunc(c.secrets.Scan([]byte(text), []byte(name)), func(m secret.Match) bool {
		return m.Kind == secret.Credential || m.Kind == secret.Opaque || m.Kind == secret.Private
	})
}

func (c *check) secretsOf(s clientconfig.Server) {
	look := func(where, name string, v clientconfig.Setting) {
		if c.holdsSecret(name, v.Text) {
			c.report(embedded, finding.High, v.Line, "the server %q has a secret in %s", s.Name, where)
		}
	}
	look("its command", "", s.Command)
	look("its URL", "", s.URL)
	flag := ""
	for i, arg := range s.Args {
		look(fmt.Sprintf("argument %d", i+1), flag, arg)
		if flag = ""; strings.HasPrefix(arg.Text, "-") && !strings.Contains(arg.Text, "=") {
			flag = strings.TrimLeft(arg.Text, "-")
		}
	}
	for _, v := range s.Env {
		look("the variable "+v.Name, v.Name, v)
	}
	for _, v := range s.Headers {
		look("the header "+v.Name, v.Name, v)
	}
}

// straySecrets finds providers' keys outside the settings that we know, as in an entry that was commented out.
func (c *check) straySecrets(text []byte) {
	reported := map[int]bool{}
	for _, f := range c.found {
		reported[f.Line] = reported[f.Line] || f.Rule == embedded.id
	}
	line, from := 1, 0
	for _, m := range c.secrets.ScanPlain(text) {
		line, from = line+bytes.Count(text[from:m.Start], []byte("\n")), m.Start
		if m.Kind == secret.Credential && !reported[line] {
			reported[line] = true
			c.report(embedded, finding.High, line, "the file holds a secret (%s)", strings.TrimPrefix(m.Rule, "secret."))
		}
	}
}

var credentialWords = words.NewSet("authorization auth key apikey token secret cookie")

// addressesOf finds cleartext to another machine, also through a bridge that takes the URL as an argument.
func (c *check) addressesOf(s clientconfig.Server) {
	credentials := slices.ContainsFunc(s.Headers, func(h clientconfig.Setting) bool { return credentialWords.Any(words.Split(h.Name)) })
	for _, w := range append(commandLine(s), s.URL) {
		text := w.Text
		if strings.HasPrefix(text, "-") {
			_, text, _ = strings.Cut(text, "=")
		}
		u, err := url.Parse(strings.TrimSpace(variable().ReplaceAllString(text, "0")))
		if err != nil || u.Scheme != "http" && u.Scheme != "ws" || u.Hostname() == "0" || u.Hostname() == "0.0.0.0" || u.Hostname() == "host.docker.internal" {
			continue
		}
		host, err := address.ParseHost(u.Host)
		if err != nil || host.IsLoopback() {
			continue
		}
		severity := finding.Medium
		if host.Scope() == address.Public && strings.ContainsAny(host.Name, ".:") || credentials || u.User != nil {
			severity = finding.High
		}
		c.report(plainHTTP, severity, w.Line, "the server %q uses plain HTTP to %s, so anyone on the way can read and change what passes", s.Name, host.Name)
	}
}
