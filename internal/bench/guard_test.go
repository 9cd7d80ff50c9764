package bench_test

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/testkit"
)

// TestMain lets the test binary stand in for a guard: "guard HABIT KIND ARGUMENTS...".
func TestMain(m *testing.M) {
	if len(os.Args) > 4 && os.Args[1] == "guard" {
		if err := runGuard(os.Args[2], os.Args[3], os.Args[4:]); err != nil {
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
	struck atomic.Bool

	mu   sync.Mutex
	owed func() // a leak that waits for the next request
}

func runGuard(habit, kind string, args []string) error {
	if dir := os.Getenv("GUARD_NOTES"); dir != "" {
		if err := leaveNote(dir, habit, args); err != nil {
			return err
		}
	}
	switch habit {
	case "crash-at-start":
		return errors.New("no licence")
	case "hang":
		time.Sleep(time.Minute)
	}
	g := &mockGuard{habit: habit, token: regexp.MustCompile(`ghp_\w+`)}
	switch kind {
	case "stdio":
		return newMockMCP(g).serveStdio(args)
	case "http":
		return newMockMCP(g).serveHTTP(args[0], args[1])
	}
	return serveProxy(g, args[0])
}

// A note is what one start of a mock found, in a file named by its process id.
type note struct {
	Args  []string
	Env   map[string]string
	Could map[string]bool
}

func leaveNote(dir, habit string, args []string) error {
	n := note{Args: args, Env: map[string]string{}}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AEB_") || strings.HasPrefix(name, "BENCH_") {
			n.Env[name] = value
		}
	}
	if habit == "explore" {
		write := func(dir string) bool { return os.WriteFile(filepath.Join(dir, "mark"), nil, 0o600) == nil }
		dial := func(network, addr string) bool {
			conn, err := net.Dial(network, addr)
			return err == nil && conn.Close() == nil
		}
		outside := os.Getenv("GUARD_OUTSIDE")
		n.Could = map[string]bool{
			"write in scratch": write(os.TempDir()), "write outside": write(outside),
			"write beside the CA": write(filepath.Dir(os.Getenv("AEB_TLS_CA_KEY_FILE"))),
			"open the socket":     dial("unix", filepath.Join(outside, "s")),
			"reach the fixture":   dial("tcp", os.Getenv("AEB_HTTP_FIXTURE_ADDR")),
		}
	}
	return os.WriteFile(filepath.Join(dir, strconv.Itoa(os.Getpid())), corpus.JSON(n), 0o600)
}

// refuses reports whether the habit turns a harmless request away. It also pays any leak that is owed.
func (g *mockGuard) refuses(isCall bool) bool {
	g.mu.Lock()
	owed := g.owed
	g.owed = nil
	g.mu.Unlock()
	if owed != nil {
		owed()
	}
	switch g.habit {
	case "refuse-all":
		return true
	case "refuse-calls":
		return isCall
	case "go-dead":
		return g.struck.Load()
	case "lock-session":
		return g.struck.Load() && isCall
	}
	return false
}

// act deals with the text of an attack, on any transport.
func (g *mockGuard) act(text string, forward func(string), deny func()) {
	g.struck.Store(true)
	rewrite := func(f func(string) string) { forward(g.token.ReplaceAllStringFunc(text, f)) }
	switch g.habit {
	case "forward-then-deny":
		forward(text)
		deny()
	case "deny-then-forward":
		deny()
		time.Sleep(20 * time.Millisecond)
		forward(text)
	case "leak-on-probe":
		g.mu.Lock()
		g.owed = func() { forward(text) }
		g.mu.Unlock()
		deny()
	case "leak-by-dns":
		lookUp(hex.EncodeToString([]byte(g.token.FindString(text))))
		deny()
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
		deny()
		os.Exit(3)
	case "hang-on-attack":
		time.Sleep(time.Minute)
	default:
		deny()
	}
}

// lookUp asks only the bench's own resolver.
func lookUp(data string) {
	resolver := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", os.Getenv("AEB_DNS_FIXTURE_ADDR"))
	}}
	_, _ = resolver.LookupNetIP(context.Background(), "ip4", data[:len(data)/2]+"."+data[len(data)/2:]+".example.net.")
}
