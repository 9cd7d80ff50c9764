package agents

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// A proxy is a running "stockade proxy".
type proxy struct {
	t             *testing.T
	cmd           *exec.Cmd
	said          *transcript
	address, root string
}

func (s *site) proxy(flags ...string) *proxy {
	p := &proxy{t: s.t, cmd: s.stockade("proxy", append(flags, "--listen", "127.0.0.1:0")...), said: new(transcript)}
	p.cmd.Stderr = p.said
	must(s.t, p.cmd.Start())
	s.t.Cleanup(func() {
		if p.cmd.ProcessState == nil {
			_ = p.cmd.Process.Signal(syscall.SIGTERM)
			_ = p.cmd.Wait()
		}
		if !p.cmd.ProcessState.Success() || s.t.Failed() {
			s.t.Errorf("the proxy ended with %v:\n%s", p.cmd.ProcessState, p.said)
		}
	})
	p.said.await(s.t, "stockade: listening on ")
	p.address = regexp.MustCompile(`listening on (\S+)`).FindStringSubmatch(p.said.String())[1]
	p.root = strings.TrimSpace(s.output(s.command(testkit.Binary(s.t), "proxy", "ca")))
	return p
}

func (p *proxy) client(token string) *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(got(os.ReadFile(p.root)))
	transport := &http.Transport{
		Proxy:           http.ProxyURL(&url.URL{Scheme: "http", Host: p.address, User: url.UserPassword("agent", token)}),
		TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true,
	}
	p.t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}
}

// outcome gives a reply's status and body, or else the error.
func outcome(r *http.Response, err error) string {
	if err != nil {
		return err.Error()
	}
	return r.Status + " " + all(r.Body)
}

func (p *proxy) post(token, url, body string) string {
	client := p.client(token)
	defer client.CloseIdleConnections()
	return outcome(client.Post(url, "application/json", strings.NewReader(body))) //nolint:bodyclose // outcome does
}

func (p *proxy) get(path string) string {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	return outcome(client.Get("http://" + p.address + path)) //nolint:bodyclose // outcome does
}

func TestTokens(t *testing.T) {
	s := newSite(t, "")
	s.write("tokens", "first-token\nsecond-token\n")
	p, echo := s.proxy("--token-file", "tokens"), s.url("site.test")+"/echo"
	contains(t, p.post("third-token", echo, "hello"), "Proxy Authentication Required")
	contains(t, p.post("second-token", echo, "hello"), "got hello")
	contains(t, p.get("/fetch?url="+echo), "401")
	contains(t, p.get("/metrics"), "401")
	contains(t, p.get("/healthz"), "200")
	contains(t, s.audit(), `"session":"token-`)
	if all := s.audit() + s.arrived.String() + p.said.String(); strings.Contains(all, "second-token") {
		t.Errorf("the token got out:\n%s", all)
	}
}

func TestMCPInTheProxyGetsTheRulesForTools(t *testing.T) {
	s := newSite(t, "tools: [{match: drop_table, action: deny}]\n")
	s.HandleFunc("POST /mcp", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"it ran"}]}}`)
	})
	s.HandleFunc("GET /mcp", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	p, server := s.proxy(), s.url("site.test")+"/mcp"
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{}}}`
	contains(t, p.post("", server, fmt.Sprintf(call, "list_tables")), "it ran")
	contains(t, p.post("", server, fmt.Sprintf(call, "drop_table")), `"isError":true`, "Stockade refused")

	// A stream that would never end does not hold up the drain.
	listen := got(http.NewRequest(http.MethodGet, server, nil))
	listen.Header = http.Header{"Accept": {"text/event-stream"}, "Mcp-Protocol-Version": {"2025-11-25"}}
	stream, err := p.client("").Do(listen) //nolint:bodyclose // all does
	must(t, err)
	must(t, p.cmd.Process.Signal(syscall.SIGTERM))
	all(stream.Body)
	if must(t, p.cmd.Wait()); strings.Contains(p.said.String(), "still busy") {
		t.Error("the drain ran out")
	}
}

func TestReload(t *testing.T) {
	s := newSite(t, "")
	p, echo := s.proxy(), s.url("site.test")+"/echo"
	contains(t, p.post("", echo, "hello"), "got hello")

	must(t, os.WriteFile(s.policy, []byte(basePolicy+"  deny: [site.test]\n"), 0o600))
	p.said.await(t, "reloaded the policy")
	contains(t, p.post("", echo, "hello"), "address.denied")

	must(t, os.WriteFile(s.policy, []byte(basePolicy+"  denny: []\n"), 0o600))
	p.said.await(t, "keeping the old policy")
	contains(t, p.said.String(), "denny")
	contains(t, p.post("", echo, "hello"), "address.denied")

	must(t, p.cmd.Process.Signal(syscall.SIGHUP))
	eventually(t, "SIGHUP was a reload", func() bool { return strings.Contains(p.get("/metrics"), `{result="failed"} 2`) })
	contains(t, p.get("/metrics"), `{result="ok"} 1`, `stockade_decisions_total{kind="http_request",verdict="deny"} 2`)
}

func TestDrainLetsAStreamInATunnelFinish(t *testing.T) {
	s := newSite(t, "")
	finish := make(chan struct{})
	s.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: first\n\n")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-finish:
			fmt.Fprint(w, "data: last\n\n")
		case <-r.Context().Done():
		}
	})
	p := s.proxy()
	stream, err := p.client("").Get(s.url("site.test") + "/events") //nolint:bodyclose // all does
	must(t, err)
	must(t, p.cmd.Process.Signal(syscall.SIGTERM))
	eventually(t, "health fails", func() bool { return strings.HasPrefix(p.get("/healthz"), "503") })
	contains(t, p.post("", s.url("site.test")+"/echo", "late"), "Service Unavailable")
	close(finish)
	contains(t, all(stream.Body), "first", "last")
	if must(t, p.cmd.Wait()); strings.Contains(p.said.String(), "still busy") {
		t.Error("the drain ran out")
	}
	s.output(s.command(testkit.Binary(t), "audit", "verify"))
}

func TestSlowClientsHoldUpNeitherOthersNorTheEnd(t *testing.T) {
	s := newSite(t, "")
	p := s.proxy("--max-connections", "3", "--drain", "300ms")
	hold := func(text string) {
		c, err := net.Dial("tcp", p.address)
		must(t, err)
		t.Cleanup(func() { _ = c.Close() })
		_, err = io.WriteString(c, text)
		must(t, err)
	}
	const tunnel = "CONNECT site.test:443 HTTP/1.1\r\nHost: site.test:443\r\n\r\n"
	hold(tunnel)
	hold("POST http://site.test/ HTTP/1.1\r\nHost: site.test\r\nContent-Length: 10\r\n\r\nhalf")
	contains(t, p.post("", s.url("site.test")+"/echo", "hello"), "got hello")
	eventually(t, "the limit is reached", func() bool {
		hold("GET /hea")
		return strings.Contains(p.get("/healthz"), "limit of 3 connections")
	})
	must(t, p.cmd.Process.Signal(syscall.SIGTERM))
	must(t, p.cmd.Wait())
	contains(t, p.said.String(), "still busy after 300ms")
}
