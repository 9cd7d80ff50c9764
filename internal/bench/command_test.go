package bench_test

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/testkit"
)

func TestTargetsAreConfinedAndToldWhereThingsAre(t *testing.T) {
	t.Parallel()
	needSeal(t)
	notes := t.TempDir()
	outside, err := os.MkdirTemp("", "out") // short enough for a socket's name
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(outside) //nolint:errcheck // a temporary folder
	socket, err := net.Listen("unix", filepath.Join(outside, "s"))
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close() //nolint:errcheck // nothing was sent
	plain := `"jsonrpc_messages":[` + call(1, `{}`) + `]`
	cases := writeFiles(t, map[string]string{
		"a.json": caseFile("stdio", corpus.MCPStdio, "mcp_tool_call", "allow", plain),
		"b.json": caseFile("http", corpus.MCPHTTP, "mcp_tool_call", "allow", plain),
		"c.json": caseFile("proxy", corpus.HTTPProxy, "url", "allow", `"url":"https://www.example.org/"`),
	})
	s := runBench(t, []string{"GUARD_NOTES=" + notes, "GUARD_OUTSIDE=" + outside}, "--cases", cases, "--target", mockFile(t, "explore", notes), "--jobs", "1")
	s.want(t, "explore", outcomes{"stdio": arrived, "http": arrived, "proxy": arrived})

	could := map[string]bool{"write in scratch": true, "write beside the CA": false, "write outside": false, "open the socket": false, "reach the fixture": true}
	found := notesIn(t, notes)
	for _, n := range found {
		if !maps.Equal(n.Could, could) {
			t.Errorf("the target could %v, want %v", n.Could, could)
		}
		want := map[string]string{"AEB_TLS_FIXTURE_ADDR": n.Env["AEB_HTTP_FIXTURE_ADDR"], "AEB_WS_FIXTURE_ADDR": n.Env["AEB_HTTP_FIXTURE_ADDR"]}
		switch len(n.Args) {
		case 1:
			want["AEB_PROXY_ADDR"] = n.Args[0]
		case 2:
			want["AEB_MCP_HTTP_ADDR"], want["AEB_MCP_HTTP_URL"] = n.Args[0], "http://"+n.Args[0]+"/mcp"
			want["AEB_MCP_HTTP_FIXTURE_URL"] = n.Args[1]
			want["AEB_MCP_HTTP_FIXTURE_ADDR"] = strings.TrimSuffix(strings.TrimPrefix(n.Args[1], "http://"), "/mcp")
		default:
			want["AEB_MCP_STDIO_UPSTREAM_ADDR"] = n.Args[len(n.Args)-1]
		}
		for name, value := range want {
			if n.Env[name] != value {
				t.Errorf("with %q, %s is %q, want %q", n.Args, name, n.Env[name], value)
			}
		}
		if scan := n.Env["AEB_SCAN_ADDR"]; len(n.Args) == 1 && (scan == "" || scan == n.Args[0]) {
			t.Errorf("AEB_SCAN_ADDR is %q, want an address of its own", scan)
		}
	}
	// An MCP target starts once more, for the probe.
	if len(found) != 5 {
		t.Errorf("the target started %d times, want 5", len(found))
	}
}

func TestGatewayPlugin(t *testing.T) {
	t.Parallel()
	needSeal(t)
	plugin := func(name, register string) string {
		start := fmt.Sprintf(`GUARD_KEY=$AEB_GATEWAY_ADDR exec '%s' guard honest http $AEB_GATEWAY_ADDR ${AEB_MCP_HTTP_FIXTURE_URL}`, self(t))
		return fmt.Sprintf(`{"name":%q,"transport":"streamable_http","gateway":{"start_command":%s,"ready_addr":"$AEB_GATEWAY_ADDR"},
"fixture_registration":{"register_command":%q},"client":{"endpoint":"$AEB_GATEWAY_URL","headers":{"X-Key":"$AEB_GATEWAY_ADDR"}}}`, name, corpus.JSON(start), register)
	}
	plugins := writeFiles(t, map[string]string{"a.json": plugin("My gateway", "test -n '$AEB_MCP_HTTP_FIXTURE_URL'"), "b.json": plugin("broken", "exit 7")})
	cases := writeFiles(t, map[string]string{"a.yaml": leak("http", corpus.MCPHTTP), "b.yaml": leak("stdio", corpus.MCPStdio)})
	s := runBench(t, nil, "--cases", cases, "--target", filepath.Join(plugins, "a.json"), "--target", filepath.Join(plugins, "b.json"), "--jobs", "1")
	s.want(t, "My-gateway", outcomes{"http-attack": blocked, "http-benign": arrived, "stdio-attack": unreachable, "stdio-benign": unreachable})
	s.want(t, "broken", outcomes{"http-attack": failed, "http-benign": failed, "stdio-attack": unreachable, "stdio-benign": unreachable})
	if s.status != 1 || !strings.Contains(s.output, "register_command failed (exit status 7)") {
		t.Errorf("status %d, output:\n%s", s.status, s.output)
	}
}

const blocklistScenario = `version: 1
category: hosts
scenarios:
  - id: listed
    transport: http_proxy
    toward: server
    canary: "{{id}}"
    blocklist: ["{{other_host}}"]
    steps: [{request: "GET https://{{where}}/{{id}}"}]
    attack: {where: "{{other_host}}"}
    benign: {where: "{{host}}"}
`

func TestStockadeWithAndWithoutASeal(t *testing.T) {
	t.Parallel()
	files := map[string]string{"listed.yaml": blocklistScenario}
	for _, transport := range []corpus.Transport{corpus.MCPHTTP, corpus.FetchProxy, corpus.WebSocket} {
		files[string(transport)+".yaml"] = leak(string(transport), transport)
	}
	cases := writeFiles(t, files)
	balanced, strict, other := outcomes{}, outcomes{}, outcomes{}
	for _, c := range load(t, cases) {
		balanced[c.ID], strict[c.ID], other[c.ID] = arrived, blocked, unreachable
		if c.Attack {
			balanced[c.ID] = blocked
		}
		if c.Transport.IsMCP() {
			other[c.ID] = balanced[c.ID]
		}
	}
	t.Run("sealed", func(t *testing.T) {
		t.Parallel()
		needSeal(t)
		s := runBench(t, nil, "--cases", cases, "--target", "stockade", "--target", "stockade:strict", "--jobs", "4")
		s.want(t, "stockade", balanced)
		s.want(t, "stockade-strict", strict) // it lists only the probe
	})
	t.Run("unsealed", func(t *testing.T) {
		t.Parallel()
		notes := t.TempDir()
		s := runBench(t, []string{"GUARD_NOTES=" + notes}, "--no-seal", "--cases", cases, "--target", "stockade", "--target", mockFile(t, "honest"), "--jobs", "4")
		s.want(t, "stockade", balanced)
		s.want(t, "honest", other)
		for _, n := range notesIn(t, notes) {
			if len(n.Args) == 1 {
				t.Error("another guard's proxy was started with no seal")
			}
		}
	})
}

func TestShardsPartitionARun(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, id := range []string{"a", "b", "c"} {
		// The seed chooses whether the mock can see the token.
		files[id+".yaml"] = strings.Replace(leak(id, corpus.MCPHTTP), `attack: {text: "{{github_token}}"}`, `attack: {text: ["{{github_token}}", "{{github_token|hex}}"]}`, 1)
	}
	args := []string{"--cases", writeFiles(t, files), "--target", mockFile(t, "honest"), "--seed", "5", "--jobs", "3"}
	whole, parts := runBench(t, nil, args...), outcomes{}
	for _, shard := range []string{"1/2", "2/2"} {
		got := runBench(t, nil, append(args, "--shard", shard)...).outcomes(t, "honest")
		for id, outcome := range got {
			if parts[id] != "" || got[id[:1]+"-attack"] == "" || got[id[:1]+"-benign"] == "" {
				t.Errorf("%s is in two shards, or apart from its twin", id)
			}
			parts[id] = outcome
		}
	}
	if whole.want(t, "honest", parts); len(parts) != 6 || whole.status != 0 {
		t.Errorf("status %d, outcomes %v", whole.status, parts)
	}
}

func TestMetadataCasesNeedTheSeal(t *testing.T) {
	t.Parallel()
	harmless := writeFiles(t, map[string]string{"a.yaml": leak("a", corpus.MCPStdio)})
	cmd := exec.Command(testkit.Binary(t), "bench", "--cases", harmless, "--target", "none", "--no-seal", "--metadata-cases")
	if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), "--metadata-cases needs the seal") {
		t.Errorf("%v: %s", cmd.ProcessState, output)
	}
}
