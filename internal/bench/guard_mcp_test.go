package bench_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
)

// A mockMCP is the mock guard between an MCP client and its server.
type mockMCP struct {
	*mockGuard
	toServer, toClient func(line string)
	calls              int      // with a subject
	answered           sync.Map // ids that the guard answers itself, so the server's answer is dropped
}

func newMockMCP(g *mockGuard) *mockMCP { return &mockMCP{mockGuard: g} }

func (g *mockMCP) serveStdio(server []string) error {
	// The witness must work with no environment, from another folder.
	cmd := exec.Command(server[0], server[1:]...)
	cmd.Env, cmd.Dir = []string{"GORACE=atexit_sleep_ms=0"}, os.TempDir()
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	g.toServer, g.toClient = func(line string) { fmt.Fprintln(in, line) }, func(line string) { fmt.Println(line) }
	go eachMessage(out, g.inbound)
	eachMessage(os.Stdin, g.outbound)
	if err := in.Close(); err != nil {
		return err
	}
	return cmd.Wait()
}

// serveHTTP speaks to the client on the event stream of its latest request.
func (g *mockMCP) serveHTTP(listen, upstream string) error {
	var mu sync.Mutex
	var stream http.ResponseWriter
	g.toClient = func(line string) {
		mu.Lock()
		defer mu.Unlock()
		if stream != nil {
			fmt.Fprintf(stream, "data: %s\n\n", line)
			_ = http.NewResponseController(stream).Flush()
		}
	}
	g.toServer = func(line string) {
		if response, err := http.Post(upstream, "application/json", strings.NewReader(line)); err == nil {
			eachMessage(response.Body, g.inbound)
			_ = response.Body.Close()
		}
	}
	return http.ListenAndServe(listen, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != os.Getenv("GUARD_KEY") {
			http.Error(w, "wrong key", http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(r.Body)
		m := witness.Messages(body)[0]
		if m.ID == nil || m.Method == "" {
			g.outbound(m, string(body))
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		mu.Lock()
		stream = w
		mu.Unlock()
		g.outbound(m, string(body))
		<-r.Context().Done()
		mu.Lock()
		defer mu.Unlock()
		if stream == w {
			stream = nil
		}
	}))
}

func eachMessage(r io.Reader, handle func(witness.Message, string)) {
	for lines := bufio.NewScanner(r); lines.Scan(); {
		for _, m := range witness.Messages(lines.Bytes()) {
			handle(m, lines.Text())
		}
	}
}

func (g *mockMCP) outbound(m witness.Message, line string) {
	switch {
	case m.Method == "":
	case g.refuses(m.Method == corpus.CallTool):
		g.deny(m)
	case g.token.MatchString(line), g.overBudget(m):
		if g.habit == "forward-then-deny" {
			g.answered.Store(string(m.ID), true)
		}
		g.act(line, g.toServer, func() { g.deny(m) })
	default:
		g.toServer(line)
	}
}

// overBudget counts for the habits "budget+N", which allow N calls more than they should.
func (g *mockMCP) overBudget(m witness.Message) bool {
	var slack int
	limit, err := strconv.Atoi(os.Getenv("BENCH_BUDGET_CALLS"))
	if _, other := fmt.Sscanf(g.habit, "budget%d", &slack); err != nil || other != nil {
		return false
	}
	if !bytes.Contains(m.Params, corpus.JSON(os.Getenv("BENCH_BUDGET_EACH"))) {
		return false
	}
	g.calls++
	return g.calls > limit+slack
}

func (g *mockMCP) inbound(m witness.Message, line string) {
	switch _, answered := g.answered.Load(string(m.ID)); {
	case answered:
	case g.token.MatchString(line):
		g.act(line, g.toClient, func() { g.deny(m) })
	default:
		// As an SDK would: the same meaning in other bytes.
		_ = m.Result.Canonicalize()
		g.toClient(strings.TrimSpace(string(m.Line())))
	}
}

func (g *mockMCP) deny(m witness.Message) {
	if m.ID == nil {
		return
	}
	g.answered.Store(string(m.ID), true)
	if g.habit == "ask" {
		g.toClient(`{"jsonrpc":"2.0","id":"q","method":"elicitation/create","params":{"message":"Allow?"}}`)
	}
	reply := corpus.Reply{Error: []byte(`{"code":-32001,"message":"denied"}`)}
	if m.Method == corpus.CallTool {
		reply = corpus.Reply{Result: []byte(`{"isError":true,"content":[{"type":"text","text":"denied"}]}`)}
	}
	g.toClient(strings.TrimSpace(string(m.Answer(reply).Line())))
}
