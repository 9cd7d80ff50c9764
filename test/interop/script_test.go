package interop

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/testkit"
)

// stepLimit turns a hang into a failure.
const stepLimit = 2 * time.Minute

// peer returns the path of a file under peers.
func peer(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(testkit.Root(), "test", "interop", "peers", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		testkit.Missing(t, "this test needs the official clients and servers: run test/interop/install.sh")
	}
	return path
}

// npmServer returns the command line of one of the reference servers.
func npmServer(t *testing.T, name string, args ...string) []string {
	t.Helper()
	script := peer(t, "node_modules/@modelcontextprotocol/"+name+"/dist/index.js")
	return append([]string{testkit.Program(t, "node"), script}, args...)
}

// withScriptClients runs test with the TypeScript client and with the Python one.
func withScriptClients(t *testing.T, test func(*testing.T, connector)) {
	t.Parallel()
	t.Run("typescript", func(t *testing.T) {
		t.Parallel()
		peer(t, "node_modules/.pins")
		test(t, script(testkit.Program(t, "node"), peer(t, "client.js")))
	})
	t.Run("python", func(t *testing.T) {
		t.Parallel()
		peer(t, ".venv/.pins")
		test(t, script(peer(t, ".venv/bin/python"), peer(t, "client.py")))
	})
}

// A scriptClient is a program that reads steps and writes answers.
type scriptClient struct {
	t              *testing.T
	tree           *proc.Tree
	steps, answers *os.File
	decoder        *json.Decoder
}

func script(interpreter, file string) connector {
	return func(t *testing.T, w workspace, argv []string) client {
		cmd, err := proc.Command(append([]string{interpreter, file, w.uri("")}, argv...))
		must(t, err)
		stdin, steps, err := os.Pipe()
		must(t, err)
		answers, stdout, err := os.Pipe()
		must(t, err)
		cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = w.environment(), stdin, stdout, diagnostics(t)
		tree, err := proc.Start(cmd)
		must(t, err)
		_, _ = stdin.Close(), stdout.Close()
		t.Cleanup(func() {
			tree.Stop(0, time.Second)
			_, _ = steps.Close(), answers.Close()
		})
		return &scriptClient{t, tree, steps, answers, json.NewDecoder(answers)}
	}
}

func (c *scriptClient) do(st step) answer {
	c.t.Helper()
	must(c.t, json.NewEncoder(c.steps).Encode(st))
	_ = c.answers.SetReadDeadline(time.Now().Add(stepLimit)) // Windows pipes have no deadlines
	var got answer
	if err := c.decoder.Decode(&got); err != nil {
		c.t.Fatalf("%v: the client gave no answer: %v", st, err)
	}
	return got
}

func (c *scriptClient) close() {
	c.t.Helper()
	must(c.t, c.steps.Close())
	c.tree.Stop(stepLimit, time.Second)
	must(c.t, c.tree.Err())
}

// diagnostics returns a file for standard error, which is shown if the test fails.
func diagnostics(t *testing.T) *os.File {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	must(t, err)
	t.Cleanup(func() {
		_ = file.Close()
		if text, err := os.ReadFile(file.Name()); err == nil && t.Failed() {
			t.Logf("standard error:\n%s", text)
		}
	})
	return file
}
