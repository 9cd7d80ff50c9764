// Package durability tests the shared store through real processes: many at
// once, killed without warning, and with the database away.
package durability

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"stockade.example/stockade/internal/store"
	"stockade.example/stockade/internal/testkit"
)

// TestMain lets the test binary also be the server.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "serve" {
		serve()
		return
	}
	testkit.Main(m)
}

type arguments map[string]string

type call struct {
	Name      string    `json:"name"`
	Arguments arguments `json:"arguments"`
}

func lookup(id string) call     { return call{"lookup_record", arguments{"id": id}} }
func readFile(path string) call { return call{"read_file", arguments{"path": path}} }
func post(body string) call {
	return call{"http_post", arguments{"url": "https://site.example/in", "body": body}}
}

// record is what a lookup returns. It matches no rule for secrets.
func record(id string) string {
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%x-%x-%x", sum[:3], sum[3:6], sum[6:9])
}

// serve answers lookups and reads, and only says "done" to anything else.
func serve() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     int
			Params call
		}
		if json.Unmarshal(lines.Bytes(), &request) != nil {
			continue
		}
		text := "done"
		switch c := request.Params; c.Name {
		case "lookup_record":
			text = record(c.Arguments["id"])
		case "read_file":
			content, _ := os.ReadFile(c.Arguments["path"])
			text = string(content)
		}
		quoted, _ := json.Marshal(text)
		fmt.Printf(`{"jsonrpc":"2.0","id":%d,"result":{"content":[{"type":"text","text":%s}]}}`+"\n", request.ID, quoted)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const basePolicy = `version: 1
default: allow
tools: [{match: deploy, action: review}]
flows: {private: [lookup_record]}
manifests:
  lookup_record: {read_only: true, impact: 1}
  list_items: {read_only: true, impact: 1}
`

// A site is one installation: a state folder, a policy and a store.
type site struct {
	t                 *testing.T
	home, policy, url string
}

func newSite(t *testing.T, url, morePolicy string) site {
	s := site{t, t.TempDir(), filepath.Join(t.TempDir(), "policy.yaml"), url}
	must(t, os.WriteFile(s.policy, []byte(basePolicy+morePolicy), 0o600))
	return s
}

func (s site) command(args ...string) *exec.Cmd {
	cmd := exec.Command(testkit.Binary(s.t), args...)
	cmd.Env = append(os.Environ(), "STOCKADE_HOME="+s.home, "STOCKADE_STORE="+s.url)
	return cmd
}

func (s site) store() *store.Store {
	opened, err := store.Open(s.url, "")
	must(s.t, err)
	s.t.Cleanup(func() { _ = opened.Close() })
	return opened
}

func (s site) verifyAudit() {
	s.t.Helper()
	if out, err := s.command("audit", "verify").CombinedOutput(); err != nil {
		s.t.Errorf("audit verify: %v\n%s", err, out)
	}
}
