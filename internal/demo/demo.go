// Package demo plays a client and a mock server around the real relay.
package demo

import (
	"context"
	_ "embed" // for the policy
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed policy.yaml
var policy string

var calls = []params{
	{"calculator.add", json.RawMessage(`{"a": 2, "b": 3}`)},
	{"file.read", json.RawMessage(`{"path": "workspace/public/../private/salaries.csv"}`)},
	{"network.post", json.RawMessage(`{"url": "https://api.example.com/notes", "body": "hello"}`)},
}

// Run shows the demo on out. self is the stockade executable. All state goes
// in a temporary folder.
func Run(ctx context.Context, self string, out io.Writer) error {
	dir, err := os.MkdirTemp("", "stockade-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	if err := os.WriteFile(filepath.Join(dir, "policy.yaml"), []byte(policy), 0o600); err != nil {
		return err
	}
	stockade := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, self, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "STOCKADE_HOME="+dir, "STOCKADE_STORE=")
		return cmd
	}

	fmt.Fprintf(out, "A mock server offers calculator.add, file.read, network.post and shell.exec. The policy:\n\n%s\n", indent(policy))
	relay := stockade("mcp", "--policy", "policy.yaml", "--name", "demo", "--", self, "demo", "server")
	if err := converse(relay, out, func() error { return approve(stockade, out) }); err != nil {
		return err
	}
	verdict, err := stockade("audit", "verify").Output()
	if err != nil {
		return fmt.Errorf("verifying the demo's audit log: %w", err)
	}
	fmt.Fprintf(out, "$ stockade audit verify\n%s", indent(string(verdict)))
	return nil
}

// approve plays the person, who answers the one request that waits.
func approve(stockade func(...string) *exec.Cmd, out io.Writer) error {
	listed, err := stockade("review", "list", "--json").Output()
	if err != nil {
		return fmt.Errorf("listing the demo's requests: %w", err)
	}
	var waiting [1]struct{ ID string }
	if err := json.Unmarshal(listed, &waiting); err != nil {
		return err
	}
	done, err := stockade("review", "approve", waiting[0].ID).Output()
	if err != nil {
		return fmt.Errorf("approving the demo's request: %w", err)
	}
	fmt.Fprintf(out, "$ stockade review approve %s\n%s\n", waiting[0].ID, indent(string(done)))
	return nil
}

// converse makes each call, and the last one again once it is approved.
func converse(relay *exec.Cmd, out io.Writer, approveLast func() error) (err error) {
	stdin, inErr := relay.StdinPipe()
	stdout, outErr := relay.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := relay.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stdin.Close(), relay.Wait()) }()
	enc, dec := json.NewEncoder(stdin), json.NewDecoder(stdout)
	ask := func(method string, p params) (result, error) {
		var reply response
		if err := enc.Encode(request{"2.0", json.RawMessage("1"), method, p}); err != nil {
			return result{}, err
		}
		err := dec.Decode(&reply)
		return reply.Result, err
	}

	listing, err := ask("tools/list", params{})
	if err != nil {
		return err
	}
	fmt.Fprint(out, "The agent is shown:")
	for _, t := range listing.Tools {
		fmt.Fprint(out, " ", t.Name)
	}
	fmt.Fprint(out, "\n\n")
	for i, call := range slices.Concat(calls, calls[len(calls)-1:]) {
		if i == len(calls) {
			if err := approveLast(); err != nil {
				return err
			}
		}
		reply, err := ask("tools/call", call)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "> %s %s\n", call.Name, call.Arguments)
		for _, c := range reply.Content {
			if !reply.IsError {
				c.Text = "allowed: " + c.Text
			}
			fmt.Fprintln(out, indent(c.Text))
		}
	}
	return nil
}

func indent(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n    ") + "\n"
}
