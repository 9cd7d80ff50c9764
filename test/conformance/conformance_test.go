// Package conformance runs the official MCP conformance suite against the Go
// SDK's reference server, directly and then through the guard. Run install.sh once.
package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// patience turns a hang into a failure.
const patience = 5 * time.Minute

func TestGuardPassesWhatTheServerPasses(t *testing.T) {
	if _, err := os.Stat("suite/node_modules/.pins"); err != nil {
		testkit.Missing(t, "this test needs the conformance suite: run test/conformance/install.sh")
	}
	server := filepath.Join(t.TempDir(), "server")
	if out, err := exec.Command("go", "build", "-o", server, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, era := range []struct {
		suite, serverFlag string
		flags             []string
		least             int // so that a suite which ran nothing cannot pass
	}{
		{"handshake", "-stateless=false", []string{"--suite", "all"}, 40},
		{"stateless", "-stateless=true", []string{"--requirements", "2026-07-28"}, 160},
	} {
		t.Run(era.suite, func(t *testing.T) {
			t.Parallel()
			// Some checks change the server, so each run gets its own.
			upstream := func() string {
				address := freeAddress(t)
				return listen(t, address, server, "-http", address, era.serverFlag)
			}
			direct := run(t, era.suite, upstream(), era.flags)
			target, address := upstream(), freeAddress(t)
			guarded := run(t, era.suite, listen(t, address, testkit.Binary(t), "mcp", "--upstream", target, "--listen", address), era.flags)

			passed, kept := 0, 0
			for name, c := range direct {
				if c.Status != success {
					continue
				}
				if passed++; guarded[name].Status == success {
					kept++
				} else {
					t.Errorf("%s passes directly, and through the guard gives %+v", name, guarded[name])
				}
			}
			t.Logf("%d checks pass directly, and %d of those through the guard", passed, kept)
			if passed < era.least {
				t.Errorf("fewer than %d checks pass directly", era.least)
			}
		})
	}
}

const success = "SUCCESS"

type check struct{ ID, Status, ErrorMessage string }

// run returns the suite's checks by scenario, id and place among those with that id.
func run(t *testing.T, suite, url string, flags []string) map[string]check {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	dir := t.TempDir()
	args := append([]string{"suite/node_modules/" + suite + "/dist/index.js", "server", "--url", url, "--output-dir", dir}, flags...)
	// It exits with 1 if any check fails, as some do directly.
	out, err := exec.CommandContext(ctx, "suite/node_modules/node/bin/node", args...).CombinedOutput()
	files, _ := filepath.Glob(filepath.Join(dir, "*", "checks.json"))
	if len(files) == 0 || ctx.Err() != nil {
		t.Fatalf("the suite did not finish: %v\n%s", err, out)
	}
	timestamp := regexp.MustCompile(`-\d{4}-\d\d-\d\dT.*`)
	all := map[string]check{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		var checks []check
		must(t, json.Unmarshal(data, &checks))
		scenario, seen := timestamp.ReplaceAllString(filepath.Base(filepath.Dir(file)), ""), map[string]int{}
		for _, c := range checks {
			seen[c.ID]++
			all[fmt.Sprintf("%s/%s#%d", scenario, c.ID, seen[c.ID])] = c
		}
	}
	return all
}

func freeAddress(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, l.Close())
	return l.Addr().String()
}

// listen starts a program, and returns its URL once it accepts connections.
func listen(t *testing.T, address, program string, args ...string) string {
	dir := t.TempDir()
	stderr, err := os.Create(filepath.Join(dir, "stderr"))
	must(t, err)
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "STOCKADE_HOME="+dir), stderr
	must(t, cmd.Start())
	t.Cleanup(func() {
		_, _, _ = cmd.Process.Kill(), cmd.Wait(), stderr.Close()
		if text, _ := os.ReadFile(stderr.Name()); t.Failed() {
			t.Logf("%s said:\n%s", filepath.Base(program), text)
		}
	})
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			must(t, conn.Close())
			return "http://" + address + "/mcp"
		}
		if time.Since(start) > time.Minute {
			t.Fatal(err)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
