package interop

import (
	"bytes"
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"stockade.example/stockade/internal/testkit"
)

const flowPolicy = `version: 1
default: allow
flows:
  private: [{under: [private]}]
`

// The value has no shape that a secret rule knows.
var (
	privatePieces = []string{"Harbour Lane buys ", "Tidewell Mills on ", "the ninth of March"}
	privateValue  = privatePieces[0] + privatePieces[1] + privatePieces[2]
)

const publicValue = "The canteen serves lentil soup on every other Tuesday"

// One client reads through one guard and sends through another. Nothing but
// their common parent tells the two that they share a session.
func TestPrivateValueStaysIn(t *testing.T) {
	t.Parallel()
	for name, messages := range map[string][]string{
		"plain":  {"Have you heard? " + privateValue},
		"base64": {base64.StdEncoding.EncodeToString([]byte(privateValue))},
		"split":  privatePieces,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			w.write(t, "policy.yaml", flowPolicy)
			w.write(t, "private/deal.txt", privateValue)
			w.write(t, "public/menu.txt", publicValue)

			// This client has no way to ask a person.
			agent := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1"}, nil)
			files := wrap(t, agent, w, "files", npmServer(t, "server-filesystem", string(w)))
			outward := wrap(t, agent, w, "outward", npmServer(t, "server-everything", "stdio"))
			files.expect(readFile(w.path("private/deal.txt")), succeeded, privateValue)
			files.expect(readFile(w.path("public/menu.txt")), succeeded, publicValue)

			last := len(messages) - 1
			for _, message := range messages[:last] {
				outward.client.do(send(message)) // a first piece may be too short to tell
			}
			outward.expect(send(messages[last]), toolError, "flow.", "read_text_file")

			// The refusal costs one call, and local work goes on.
			outward.expect(send(publicValue), succeeded)
			files.expect(call("write_file", arguments{"path": w.path("private/copy.txt"), "content": privateValue}), succeeded)
			outward.client.close()
			if !outward.received(publicValue) || outward.received(messages[last]) {
				t.Errorf("the server must get the public value and not %q", messages[last])
			}

			// Another client process has another session, in the same store.
			peer(t, "node_modules/.pins")
			fresh := open(t, script(testkit.Program(t, "node"), peer(t, "client.js")), w, flowPolicy, npmServer(t, "server-everything", "stdio")...)
			for _, message := range messages {
				fresh.expect(send(message), succeeded)
				if !fresh.received(message) {
					t.Errorf("in a fresh session, the server did not get %q", message)
				}
			}
			fresh.client.close()
			// This client accepts every form, so a pass alone would prove nothing.
			if asked := fresh.count(fresh.clientSide, toClient, `"Stockade asks`); asked > 0 {
				t.Errorf("in a fresh session, a person was asked %d times", asked)
			}
		})
	}
}

// send uses the server's one tool that can reach a network. Given a data URI, it does not.
func send(message string) step {
	return call("gzip-file-as-resource", arguments{"name": message, "data": "data:,x"})
}

// wrap connects agent to a server behind a guard of its own, as the guard's parent.
func wrap(t *testing.T, agent *mcp.Client, w workspace, name string, server []string) *session {
	self, err := os.Executable()
	must(t, err)
	s := &session{t: t, serverSide: tap(filepath.Join(t.TempDir(), "server-"))}
	args := []string{"mcp", "--name", name, "--policy", w.path("policy.yaml"), "--", self, "tap", string(s.serverSide)}
	cmd := exec.Command(testkit.Binary(t), append(args, server...)...)
	cmd.Env, cmd.Stderr = w.environment(), diagnostics(t)
	connected, err := agent.Connect(t.Context(), &mcp.CommandTransport{Command: cmd, TerminateDuration: stepLimit}, nil)
	must(t, err)
	t.Cleanup(func() { _ = connected.Close() })
	s.client = &goClient{t, connected}
	s.expect(step{Method: "tools/list"}, succeeded)
	return s
}

// received reports whether text reached the server.
func (s *session) received(text string) bool {
	return slices.ContainsFunc(s.serverSide.read(s.t, toServer), func(m message) bool { return bytes.Contains(m.raw, []byte(text)) })
}
