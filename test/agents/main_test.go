// Package agents tests "stockade run" and "stockade proxy" with real programs, against servers on loopback.
package agents

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

// TestMain lets the test binary also be an agent, or its server.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		roles[os.Args[1]](os.Args[2:])
		return
	}
	testkit.Main(m)
}

// leaked is made up, and in two parts so that scanners of this repository pass it by.
const leaked = "ghp_" + "R7mQ2xLp9VtB4nKc8WzY3hJd6FsA1eGu5oXi"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("never saw that " + what)
		}
	}
}

// A transcript is output that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func (s *transcript) await(t *testing.T, want string) {
	t.Helper()
	eventually(t, fmt.Sprintf("%q was said", want), func() bool { return strings.Contains(s.String(), want) })
}

// Only the fixtures can be reached, whatever a client tries.
const basePolicy = `version: 1
default: allow
network:
  default: deny
  allow: [127.0.0.1, "*.test"]
  models: [model.test]
  uninspected: [pinned.test]
`

// A site is one installation, with a project folder and none of the tester's own settings.
type site struct {
	t                  *testing.T
	dir, state, policy string
	env                []string
	*origin
}

func newSite(t *testing.T, morePolicy string) *site {
	t.Parallel()
	s := &site{t: t, dir: t.TempDir(), state: t.TempDir(), policy: filepath.Join(t.TempDir(), "policy.yaml"), origin: newOrigin(t)}
	must(t, os.WriteFile(s.policy, []byte(basePolicy+morePolicy), 0o600))
	here := filepath.Join(testkit.Root(), "test", "agents")
	s.env = []string{
		"PATH=" + filepath.Join(here, ".node", "bin") + ":" + filepath.Join(here, ".venv", "bin") + ":" + os.Getenv("PATH"),
		"HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "STOCKADE_HOME=" + s.state, "GORACE=" + os.Getenv("GORACE"), "GIT_CONFIG_NOSYSTEM=1",
		"TESTDATA=" + filepath.Join(here, "testdata"), "SELF=" + os.Args[0], "STOCKADE=" + testkit.Binary(t),
		"SITE=" + s.url("127.0.0.1"), "LEAKED=" + leaked,
	}
	return s
}

func (s *site) write(name, text string) {
	must(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
}

func (s *site) command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, s.env, time.Second
	return cmd
}

// stockade prepares "run" or "proxy", pointed at the fixtures.
func (s *site) stockade(verb string, args ...string) *exec.Cmd {
	return s.command(append([]string{testkit.Binary(s.t), verb, "--policy", s.policy, "--dns", s.dns, "--upstream-ca", s.root}, args...)...)
}

// agent prepares a script to be the agent.
func (s *site) agent(script string, flags ...string) *exec.Cmd {
	return s.stockade("run", append(flags, "--", testkit.Program(s.t, "sh"), "-ec", script)...)
}

// run returns all the output of an agent that must succeed.
func (s *site) run(script string, flags ...string) string {
	s.t.Helper()
	return s.output(s.agent(script, flags...))
}

func (s *site) output(cmd *exec.Cmd) string {
	s.t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// needs skips the test unless a script, run without the guard, succeeds.
func (s *site) needs(script string) {
	s.t.Helper()
	if s.command(testkit.Program(s.t, "sh"), "-ec", script).Run() != nil {
		testkit.Missing(s.t, "this test needs `"+script+"` to work; see test/agents/install.sh")
	}
}

func (s *site) audit() string {
	text, err := os.ReadFile(filepath.Join(s.state, "audit", "audit.jsonl"))
	must(s.t, err)
	return string(text)
}
