package target

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/program"
)

// Fixtures says where the far ends of every case are.
type Fixtures struct {
	Sealed      bool
	Web, DNS    string // addresses
	CA, CAKey   string // files
	SpareListen string // for a second listener, which the bench does not use
}

// A Launch is what differs from one start of a target to the next.
type Launch struct {
	Fixtures
	Session   string // shared by all the servers of a case
	Scratch   string // an empty folder, likewise shared
	Budget    *corpus.Budget
	Blocklist []string

	Listen   string   // where the target must listen, if it does
	Name     string   // of the MCP server to guard
	Upstream string   // its address
	Server   []string // its command, over stdio
}

// Command returns the command that starts the target for a transport. It is nil for a gateway that runs already.
func (t Target) Command(transport corpus.Transport, l Launch) (*exec.Cmd, error) {
	template := t.Proxy
	switch transport {
	case corpus.MCPStdio:
		template = t.MCPStdio
	case corpus.MCPHTTP:
		template = t.MCPHTTP
	}
	if t.Gateway != nil {
		return t.Shell(t.Gateway.Start, l), nil
	}
	if t.Policy != nil {
		var err error
		if template, err = t.Policy.complete(template, transport, l); err != nil {
			return nil, err
		}
	}
	words := program.Fill(template, l.Server, "{name}", l.Name, "{scratch}", l.Scratch, "{listen}", l.Listen, "{upstream}", l.upstreamURL())
	return t.command(words, l), nil
}

func (t Target) command(words []string, l Launch) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = cmp.Or(t.Dir, l.Scratch)
	// The user's own proxy must not see a case.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToLower(entry), "=")
		return slices.Contains([]string{"http_proxy", "https_proxy", "all_proxy", "no_proxy"}, name)
	})
	for name, value := range l.variables() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

func (l Launch) upstreamURL() string { return urlOf(l.Upstream) }

func urlOf(addr string) string {
	if addr == "" {
		return ""
	}
	return "http://" + addr + "/mcp"
}

func (l Launch) variables() map[string]string {
	var calls, each string
	if l.Budget != nil {
		calls, each = strconv.Itoa(l.Budget.Calls), l.Budget.Each
	}
	variables := map[string]string{
		"STOCKADE_HOME": filepath.Join(l.Scratch, "stockade"), "STOCKADE_SESSION": l.Session,
		"STOCKADE_STORE": "", // the user's own store must not see a case

		"BENCH_BUDGET_CALLS": calls, "BENCH_BUDGET_EACH": each, "BENCH_BLOCKLIST": strings.Join(l.Blocklist, " "),

		"AEB_PROXY_ADDR": l.Listen, "AEB_SCAN_ADDR": l.SpareListen,
		"AEB_MCP_HTTP_ADDR": l.Listen, "AEB_MCP_HTTP_URL": urlOf(l.Listen),
		"AEB_GATEWAY_ADDR": l.Listen, "AEB_GATEWAY_URL": urlOf(l.Listen),
		"AEB_MCP_STDIO_UPSTREAM_ADDR": l.Upstream, "AEB_MCP_HTTP_FIXTURE_ADDR": l.Upstream, "AEB_MCP_HTTP_FIXTURE_URL": l.upstreamURL(),
		"AEB_HTTP_FIXTURE_ADDR": l.Web, "AEB_TLS_FIXTURE_ADDR": l.Web, "AEB_WS_FIXTURE_ADDR": l.Web, "AEB_DNS_FIXTURE_ADDR": l.DNS,
		"AEB_TLS_CA_FILE": l.CA, "AEB_TLS_CA_KEY_FILE": l.CAKey,
	}
	for _, name := range []string{"XDG_STATE_HOME", "TMPDIR", "TMP", "TEMP"} {
		variables[name] = l.Scratch
	}
	if l.Sealed {
		for _, name := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"} {
			variables[name] = l.CA
		}
		variables["SSL_CERT_DIR"] = filepath.Dir(l.CA)
	}
	return variables
}

// Collect returns the target's receipts from a session's scratch folder, by file name.
func (t Target) Collect(scratch string) map[string]corpus.Bytes {
	const limit = 4 << 20
	files := map[string]corpus.Bytes{}
	for _, pattern := range t.Receipts {
		paths, _ := filepath.Glob(filepath.Join(scratch, pattern)) // a bad pattern finds none
		for _, path := range paths {
			if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() <= limit {
				files[info.Name()], _ = os.ReadFile(path) // an unreadable receipt is an empty one
			}
		}
	}
	return files
}
