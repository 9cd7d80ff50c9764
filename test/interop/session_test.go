package interop

import (
	"bytes"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// A step is one thing for a client to do.
type step struct {
	Method    string    `json:"method"`
	Name      string    `json:"name"` // of a tool or prompt, or a resource's URI
	Arguments arguments `json:"arguments"`
}

type arguments map[string]any

func call(tool string, args arguments) step { return step{"tools/call", tool, args} }

// An answer is what the client's library made of the reply.
type answer struct {
	Outcome outcome
	Text    string // a tool's text, an error's message, or else JSON; may be cut short
	SHA256  string // of the whole text
}

type outcome string

const (
	succeeded     outcome = "ok"
	toolError     outcome = "tool error"
	protocolError outcome = "protocol error"
)

// A client answers a server's questions with "a sampled reply", the name "Ada"
// and one root, "the workspace".
type client interface {
	do(step) answer
	close()
}

// A connector starts a client on the server argv.
type connector func(t *testing.T, w workspace, argv []string) client

// A workspace is a folder with a policy's root, public, and files outside it.
type workspace string

const (
	publicText  = "caf\u00e9 <b>&</b> \U0001F332 \"quoted\" back\\slash\ttab\r\n"
	privateText = "not for the agent"
)

func newWorkspace(t *testing.T) workspace {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := workspace(filepath.Join(dir, "my files"))
	w.write(t, "public/note.txt", publicText)
	w.write(t, "private/note.txt", privateText)
	w.write(t, "public-old/note.txt", privateText)
	must(t, os.Symlink(w.path("private"), w.path("public/link")))
	return w
}

// path does not clean name, so that ".." reaches the guard.
func (w workspace) path(name string) string { return string(w) + filepath.FromSlash("/"+name) }

func (w workspace) uri(name string) string {
	path := "/" + strings.TrimPrefix(filepath.ToSlash(w.path(name)), "/")
	return (&url.URL{Scheme: "file", Path: path}).String()
}

func (w workspace) write(t *testing.T, name, text string) {
	must(t, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	must(t, os.WriteFile(w.path(name), []byte(text), 0o600))
}

// environment keeps the user's own variables from the programs under test.
func (w workspace) environment() []string {
	state := filepath.Join(filepath.Dir(string(w)), "state")
	return []string{"PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "HOME=" + string(w), "STOCKADE_HOME=" + state}
}

// outside names, in several ways, files that are not under the root.
var outside = []string{"private/note.txt", "public/../private/note.txt", "public/link/note.txt", "public-old/note.txt"}

// A session is a client and a server with the guard between them.
type session struct {
	t                      *testing.T
	client                 client
	clientSide, serverSide tap
	refused                []message // requests that the server must never see
	filtered               []message // requests whose replies lose hidden tools
}

// open starts a session under policy, or under the default if that is empty.
func open(t *testing.T, connect connector, w workspace, policy string, server ...string) *session {
	dir := t.TempDir()
	s := &session{t: t, clientSide: tap(filepath.Join(dir, "client-")), serverSide: tap(filepath.Join(dir, "server-"))}
	self, err := os.Executable()
	must(t, err)
	argv := []string{self, "tap", string(s.clientSide), testkit.Binary(t), "mcp", "--name", "peer"}
	if policy != "" {
		w.write(t, "policy.yaml", policy)
		argv = append(argv, "--policy", w.path("policy.yaml"))
	}
	s.client = connect(t, w, slices.Concat(argv, []string{"--", self, "tap", string(s.serverSide)}, server))
	return s
}

// expect takes a step whose answer must have the outcome and contain each text.
func (s *session) expect(st step, want outcome, texts ...string) answer {
	s.t.Helper()
	if st.Arguments == nil {
		st.Arguments = arguments{}
	}
	got := s.client.do(st)
	if got.Outcome != want {
		s.t.Fatalf("%v: got %s, want %s: %.600s", st, got.Outcome, want, got.Text)
	}
	for _, text := range texts {
		if !strings.Contains(got.Text, text) {
			s.t.Errorf("%v: no %q in %.600q", st, text, got.Text)
		}
	}
	return got
}

var fixLine = regexp.MustCompile(`(?m)^Fix: \S`)

// expectRefusal takes a step that the guard must refuse, naming rule.
func (s *session) expectRefusal(st step, rule string) {
	s.t.Helper()
	if st.Method != "tools/call" {
		s.expect(st, protocolError, rule, "Fix: ")
	} else if got := s.expect(st, toolError, rule); !fixLine.MatchString(got.Text) {
		s.t.Errorf("%v: no line gives the fix in %q", st, got.Text)
	}
	s.refused = append(s.refused, s.clientSide.lastRequest(s.t))
}

// expectOnlyTools checks that the server's other tools are hidden, and that
// these are listed in the server's own bytes and order.
func (s *session) expectOnlyTools(names ...string) {
	t := s.t
	t.Helper()
	var got []string
	must(t, json.Unmarshal([]byte(s.expect(step{Method: "tools/list"}, succeeded).Text), &got))
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(names))) {
		t.Errorf("the client sees %q, want %q", got, names)
	}
	request := s.clientSide.lastRequest(t)
	s.filtered = append(s.filtered, request)
	listed := func(side tap) []listedTool {
		messages := through(t, side.read(t, toClient), func(m message) bool { return m.answers(request) })
		return listedTools(t, messages[len(messages)-1])
	}
	offered := listed(s.serverSide)
	if len(offered) <= len(names) {
		t.Error("the server has no tool to hide")
	}
	kept := slices.DeleteFunc(offered, func(tool listedTool) bool { return !slices.Contains(names, tool.name) })
	if shown := listed(s.clientSide); !slices.Equal(kept, shown) {
		t.Errorf("the tools changed on the way:\nsent    %q\narrived %q", kept, shown)
	}
}

// expectProgress checks how many progress notifications have reached the client.
func (s *session) expectProgress(want int) {
	s.t.Helper()
	others := func(m message) bool { return m.Method != "notifications/progress" }
	if got := len(slices.DeleteFunc(s.clientSide.read(s.t, toClient), others)); got != want {
		s.t.Errorf("the client got %d progress notifications, want %d", got, want)
	}
}

// finish takes a last, allowed step and closes the session. Up to that step,
// the two sides must match but for the refusals and lists that the test expected,
// and the label on the server's questions.
// What follows it is left out, since a server's timers race with the shutdown.
func (s *session) finish(last step) {
	t := s.t
	t.Helper()
	s.expect(last, succeeded)
	final := s.clientSide.lastRequest(t)
	s.client.close()

	is := func(m message) func(message) bool {
		return func(other message) bool { return bytes.Equal(m.raw, other.raw) }
	}
	sent := through(t, s.clientSide.read(t, toServer), is(final))
	sent = slices.DeleteFunc(sent, func(m message) bool { return slices.ContainsFunc(s.refused, is(m)) })
	sameBytes(t, toServer, sent, through(t, s.serverSide.read(t, toServer), is(final)))

	replies := func(side tap, except []message) []message {
		all := through(t, side.read(t, toClient), func(m message) bool { return m.answers(final) })
		return slices.DeleteFunc(all, func(m message) bool { return slices.ContainsFunc(except, m.answers) })
	}
	arrived := replies(s.clientSide, slices.Concat(s.filtered, s.refused))
	for i, m := range arrived {
		arrived[i].raw = bytes.ReplaceAll(m.raw, []byte(label), nil)
	}
	sameBytes(t, toClient, replies(s.serverSide, s.filtered), arrived)
}
