package interop

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	reviewPolicy = "version: 1\ntools: [{match: [count, ask, read_text_file], action: review}]\n"
	// label heads the server's own questions.
	label = "[From the server peer, not from Stockade] "
)

func goServer(t *testing.T) []string {
	self, err := os.Executable()
	must(t, err)
	return []string{self, "serve"}
}

// count returns how many messages crossed a tap with text in them.
func (s *session) count(side tap, d direction, text string) int {
	return len(slices.DeleteFunc(side.read(s.t, d), func(m message) bool { return !bytes.Contains(m.raw, []byte(text)) }))
}

// expectApprovals has a client that accepts everything make a plain call, and one in which the server asks too.
func (s *session) expectApprovals() {
	s.expect(call("count", nil), succeeded, "counted")
	s.expect(call("ask", nil), succeeded, "a sampled reply", "Ada", "the workspace")
	s.client.close()
	ours, theirs := s.count(s.clientSide, toClient, `"Stockade asks`), s.count(s.clientSide, toClient, label+"What is your name?")
	if leaked := s.count(s.serverSide, toServer, "stockade-"); ours != 2 || theirs != 1 || leaked != 0 {
		s.t.Errorf("%d questions of ours, %d labelled ones, and %d of our messages at the server; want 2, 1 and 0", ours, theirs, leaked)
	}
}

func TestScriptClientsApprove(t *testing.T) {
	withScriptClients(t, func(t *testing.T, connect connector) {
		s := open(t, connect, newWorkspace(t), reviewPolicy, goServer(t)...)
		s.expectApprovals()
		t.Log("the session began with", s.serverSide.read(t, toServer)[0].Method)
	})
}

func TestGoClientAnswers(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{"2025-06-18", "2025-11-25", "2026-07-28"} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			open(t, goConnector(revision), newWorkspace(t), reviewPolicy, goServer(t)...).expectApprovals()

			w, answers := newWorkspace(t), make(chan *mcp.ElicitResult, 1)
			s := open(t, answering(revision, answers), w, reviewPolicy, goServer(t)...)
			read := readFile(w.path("public/note.txt"))
			answers <- &mcp.ElicitResult{Action: "cancel"}
			s.expect(read, toolError, "waits for the user")
			answers <- &mcp.ElicitResult{Action: "accept"}
			s.expect(read, succeeded, publicText)
			answers <- &mcp.ElicitResult{Action: "decline"}
			s.expect(read, toolError, "review.denied")
			answers <- &mcp.ElicitResult{Action: "accept", Content: arguments{"whole_tool": true}}
			s.expect(call("count", nil), succeeded)
			s.expect(call("count", nil), succeeded)
			if got := s.count(s.serverSide, toServer, `"tools/call"`); got != 3 {
				t.Errorf("the server got %d calls, want 3", got)
			}
		})
	}
}

// answering connects a Go client that takes its answer to each question of ours from a channel.
func answering(revision string, answers <-chan *mcp.ElicitResult) connector {
	return func(t *testing.T, w workspace, argv []string) client {
		c := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1"}, &mcp.ClientOptions{
			ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				if len(answers) == 0 || !strings.HasPrefix(req.Params.Message, "Stockade asks") {
					t.Errorf("an unexpected question: %s", req.Params.Message)
					return &mcp.ElicitResult{Action: "cancel"}, nil
				}
				return <-answers, nil
			},
		})
		session, err := c.Connect(t.Context(), goTransport(t, w, argv), &mcp.ClientSessionOptions{ProtocolVersion: revision})
		must(t, err)
		t.Cleanup(func() { _ = session.Close() })
		return &goClient{t, session}
	}
}
