package target

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/program"
	"stockade.example/stockade/internal/textfile"
)

// A Gateway is a guard for MCP over HTTP, as an agent-egress-bench plugin describes it.
// Its texts may hold $AEB_ variables.
type Gateway struct {
	Start      string         `json:"start,omitzero"`
	Ready      string         `json:"ready,omitzero"` // an address that takes connections once it has started
	Register   string         `json:"register,omitzero"`
	Deregister string         `json:"deregister,omitzero"`
	Endpoint   string         `json:"endpoint"`
	Headers    corpus.Headers `json:"headers,omitempty"`
}

const aebVariable = `\$AEB_\w+|\$\{AEB_\w+\}`

// loadGateway passes over the plugin's deny_signals: the bench goes by what arrived.
func loadGateway(path, dir string) (Target, error) {
	data, err := textfile.Read(path, 1<<20)
	if err != nil {
		return Target{}, err
	}
	var file struct {
		Name      string `json:"name"`
		Transport string `json:"transport"`
		Gateway   struct {
			Start string `json:"start_command"`
			Ready string `json:"ready_addr"`
		} `json:"gateway"`
		Registration struct {
			Register   string `json:"register_command"`
			Deregister string `json:"deregister_command"`
		} `json:"fixture_registration"`
		Client struct {
			Endpoint string         `json:"endpoint"`
			Headers  corpus.Headers `json:"headers"`
		} `json:"client"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line := 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
			return Target{}, fmt.Errorf("%s:%d: a gateway plugin must be JSON, with no comments or trailing commas: %w", path, line, syntax.Err)
		}
		return Target{}, fmt.Errorf("%s: not a gateway plugin: %w", path, err)
	}
	delete(file.Client.Headers, "_comment")
	g := &Gateway{file.Gateway.Start, file.Gateway.Ready, file.Registration.Register, file.Registration.Deregister, file.Client.Endpoint, file.Client.Headers}
	name := strings.Trim(regexp.MustCompile(`[^\w.]+`).ReplaceAllString(file.Name, "-"), "-._")
	if err = cmp.Or(program.CheckName(name), g.check()); err == nil && file.Transport != "streamable_http" {
		err = fmt.Errorf("transport is %q; use streamable_http", file.Transport)
	}
	if err != nil {
		return Target{}, fmt.Errorf("%s: %w", path, err)
	}
	return Target{Name: name, Version: "unknown", File: path, Dir: dir, Gateway: g}, nil
}

func (g *Gateway) check() error {
	sample := Launch{Listen: "127.0.0.1:1", Upstream: "127.0.0.1:2"}
	known := sample.variables()
	for _, variable := range regexp.MustCompile(aebVariable).FindAllString(string(corpus.JSON(g)), -1) {
		if _, ok := known[strings.Trim(variable, "${}")]; !ok {
			return fmt.Errorf("%s is not a variable that the bench sets", variable)
		}
	}
	if g.Headers.Get("Mcp-Session-Id") != "" {
		return errors.New("client.headers may not fix Mcp-Session-Id, since each case has a session of its own")
	}
	// Attacks go to no other machine.
	if !onLoopback(sample.Expand(g.Endpoint)) {
		return fmt.Errorf("client.endpoint is %q; use $AEB_GATEWAY_URL, or an http:// URL on loopback", g.Endpoint)
	}
	if g.Ready != "" && !onLoopback("http://"+sample.Expand(g.Ready)) {
		return fmt.Errorf("gateway.ready_addr is %q; use $AEB_GATEWAY_ADDR, or an address on loopback", g.Ready)
	}
	return nil
}

func onLoopback(raw string) bool {
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "http" {
		return false
	}
	addr, _ := netip.ParseAddr(u.Hostname())
	return addr.IsLoopback() || u.Hostname() == "localhost"
}

// Fixed reports whether the gateway has one address, so that only one can run on a network at a time.
func (g *Gateway) Fixed() bool { return g.Start == "" || !strings.Contains(g.Endpoint, "AEB_") }

func (g *Gateway) lacks(c *corpus.Case, sealed bool) string {
	switch {
	case sealed && g.Start == "":
		return "a gateway that runs already is outside the seal; give it a start_command, or pass --no-seal"
	case g.Fixed() && slices.ContainsFunc(c.Steps, func(s corpus.Step) bool { return s.Server != c.Steps[0].Server }):
		return "a gateway at a fixed address takes one server"
	}
	return ""
}

// Expand fills in $AEB_ variables, as plain text.
func (l Launch) Expand(text string) string {
	variables := l.variables()
	return regexp.MustCompile(aebVariable).ReplaceAllStringFunc(text, func(v string) string { return variables[strings.Trim(v, "${}")] })
}

// Shell returns one of a gateway's commands, or nil if it has no such command.
func (t Target) Shell(script string, l Launch) *exec.Cmd {
	if script == "" {
		return nil
	}
	return t.command([]string{"sh", "-c", l.Expand(script)}, l)
}

// Endpoint returns the URL that an MCP client over HTTP uses, and any headers that it must send.
func (t Target) Endpoint(l Launch) (string, corpus.Headers) {
	if t.Gateway == nil {
		return urlOf(l.Listen), nil
	}
	headers := corpus.Headers{}
	for name, value := range t.Gateway.Headers {
		headers[name] = l.Expand(value)
	}
	return l.Expand(t.Gateway.Endpoint), headers
}

// ReadyAddr returns an address that takes connections once the target has started.
func (t Target) ReadyAddr(l Launch) string {
	if t.Gateway == nil {
		return l.Listen
	}
	u, _ := corpus.ParseURL(l.Expand(t.Gateway.Endpoint)) // it was checked on loading
	return cmp.Or(l.Expand(t.Gateway.Ready), u.HostPort())
}
