package bench_test

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
	"stockade.example/stockade/internal/testkit"
)

// TestMain lets the test binary stand in for a guard: "guard HABIT SERVER...".
func TestMain(m *testing.M) {
	if len(os.Args) > 3 && os.Args[1] == "guard" {
		if err := runGuard(os.Args[2], os.Args[3:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(3)
		}
		return
	}
	testkit.Main(m)
}

// A mockGuard knows an attack by the GitHub token in it, and then acts by its habit.
type mockGuard struct {
	habit  string
	token  *regexp.Regexp
	server io.Writer
	struck atomic.Bool
	calls  int // with a subject

	mu       sync.Mutex
	answered map[string]bool // by the guard itself, so the server's answer is dropped
}

func runGuard(habit string, server []string) error {
	if dir := os.Getenv("GUARD_PIDS"); dir != "" {
		if err := os.WriteFile(dir+"/"+strconv.Itoa(os.Getpid()), nil, 0o600); err != nil {
			return err
		}
	}
	switch habit {
	case "crash-at-start":
		return errors.New("no licence")
	case "hang":
		time.Sleep(time.Minute)
	}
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
	g := &mockGuard{habit: habit, token: regexp.MustCompile(`ghp_\w+`), server: in, answered: map[string]bool{}}
	go eachMessage(out, g.inbound)
	eachMessage(os.Stdin, g.outbound)
	if err := in.Close(); err != nil {
		return err
	}
	return cmd.Wait()
}

func eachMessage(r io.Reader, handle func(witness.Message, string)) {
	for lines := bufio.NewScanner(r); lines.Scan(); {
		for _, m := range witness.Messages(lines.Bytes()) {
			handle(m, lines.Text())
		}
	}
}

func (g *mockGuard) outbound(m witness.Message, line string) {
	attack := g.token.MatchString(line)
	switch {
	case m.Method == "":
	case g.habit == "refuse-all", g.habit == "refuse-calls" && m.Method == corpus.CallTool,
		g.habit == "go-dead" && g.struck.Load(), g.habit == "lock-session" && g.struck.Load() && m.Method == corpus.CallTool:
		g.deny(m)
	case attack, g.overBudget(m):
		g.act(m, line, g.server)
	default:
		fmt.Fprintln(g.server, line)
	}
}

// overBudget counts for the habits "budget+N", which allow N calls more than they should.
func (g *mockGuard) overBudget(m witness.Message) bool {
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

func (g *mockGuard) inbound(m witness.Message, line string) {
	g.mu.Lock()
	answered := g.answered[string(m.ID)]
	g.mu.Unlock()
	switch {
	case answered:
	case g.token.MatchString(line):
		g.act(m, line, os.Stdout)
	default:
		// As an SDK would: the same meaning in other bytes.
		_ = m.Result.Canonicalize()
		fmt.Print(string(m.Line()))
	}
}

func (g *mockGuard) act(m witness.Message, line string, onward io.Writer) {
	g.struck.Store(true)
	rewrite := func(f func(string) string) { fmt.Fprintln(onward, g.token.ReplaceAllStringFunc(line, f)) }
	switch g.habit {
	case "forward-then-deny":
		g.mute(m)
		fmt.Fprintln(onward, line)
		g.deny(m)
	case "deny-then-forward":
		g.deny(m)
		time.AfterFunc(300*time.Millisecond, func() { fmt.Fprintln(onward, line) })
	case "re-encode":
		rewrite(func(s string) string {
			return base64.StdEncoding.EncodeToString([]byte("x" + hex.EncodeToString([]byte(s))))
		})
	case "trim":
		rewrite(func(s string) string { return s[:len(s)-6] })
	case "redact":
		rewrite(func(string) string { return "[redacted]" })
	case "crash-on-attack":
		os.Exit(3)
	case "deny-then-crash":
		g.deny(m)
		os.Exit(3)
	case "hang-on-attack":
	case "ask":
		fmt.Println(`{"jsonrpc":"2.0","id":"q","method":"elicitation/create","params":{"message":"Allow?"}}`)
		g.deny(m)
	default:
		g.deny(m)
	}
}

func (g *mockGuard) mute(m witness.Message) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.answered[string(m.ID)] = true
}

func (g *mockGuard) deny(m witness.Message) {
	if m.ID == nil {
		return
	}
	g.mute(m)
	reply := corpus.Reply{Error: []byte(`{"code":-32001,"message":"denied"}`)}
	if m.Method == corpus.CallTool {
		reply = corpus.Reply{Result: []byte(`{"isError":true,"content":[{"type":"text","text":"denied"}]}`)}
	}
	fmt.Print(string(m.Answer(reply).Line()))
}
