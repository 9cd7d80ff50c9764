//nolint:staticcheck // sampling and roots are deprecated, but the guard must still relay them
package interop

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const goPolicy = `version: 1
default: deny
tools:
  - match: [count, ask]
    action: allow
  - match: read_text_file
    action: allow
    paths:
      path: [public]
`

func TestGoSDK(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			self, err := os.Executable()
			must(t, err)
			w := newWorkspace(t)
			s := open(t, goConnector(revision), w, goPolicy, self, "serve")

			// The policy holds before any tool has been listed.
			s.expectRefusal(call("erase", nil), "policy.")
			s.expectOnlyTools("count", "ask", "read_text_file")
			s.expect(readFile(w.path("public/note.txt")), succeeded, publicText)
			s.expect(step{Method: "resources/read", Name: w.uri("public/note.txt")}, succeeded, "quoted")
			for _, name := range outside {
				s.expectRefusal(readFile(w.path(name)), "policy.path")
				s.expectRefusal(step{Method: "resources/read", Name: w.uri(name)}, "policy.path")
			}
			s.expect(call("ask", nil), succeeded, "a sampled reply", "Ada", "the workspace")
			s.expect(call("count", nil), succeeded, "counted")
			s.expectProgress(3)
			s.finish(step{"prompts/get", "greet", arguments{"name": "Ada"}})

			sent := s.serverSide.read(t, toServer)
			if stateless := sent[0].Method != "initialize"; stateless != (revision == "2026-07-28") {
				t.Errorf("the session began with %s", sent[0].Method)
			}
		})
	}
}

// A goClient is the Go SDK's client.
type goClient struct {
	t       *testing.T
	session *mcp.ClientSession
}

func goConnector(revision string) connector {
	return func(t *testing.T, w workspace, argv []string) client {
		c := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1"}, &mcp.ClientOptions{
			CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
				return &mcp.CreateMessageResult{Role: "assistant", Model: "none", Content: &mcp.TextContent{Text: "a sampled reply"}}, nil
			},
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "accept", Content: arguments{"name": "Ada"}}, nil
			},
		})
		c.AddRoots(&mcp.Root{URI: w.uri(""), Name: "the workspace"})
		ctx, cancel := context.WithTimeout(t.Context(), stepLimit)
		t.Cleanup(cancel)
		session, err := c.Connect(ctx, goTransport(t, w, argv), &mcp.ClientSessionOptions{ProtocolVersion: revision})
		must(t, err)
		t.Cleanup(func() { _ = session.Close() })
		if got := session.InitializeResult().ProtocolVersion; got != revision {
			t.Fatalf("the peers agreed on revision %s", got)
		}
		return &goClient{t, session}
	}
}

// goTransport reaches a URL, or else starts a command.
func goTransport(t *testing.T, w workspace, argv []string) mcp.Transport {
	if strings.HasPrefix(argv[0], "http:") {
		return &mcp.StreamableClientTransport{Endpoint: argv[0]}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stderr = w.environment(), diagnostics(t)
	return &mcp.CommandTransport{Command: cmd, TerminateDuration: stepLimit}
}

// close fails unless the guard exits by itself, with status 0.
func (c *goClient) close() { must(c.t, c.session.Close()) }

func (c *goClient) do(st step) answer {
	ctx, cancel := context.WithTimeout(c.t.Context(), stepLimit)
	defer cancel()
	switch st.Method {
	case "tools/call":
		return c.callTool(ctx, st)
	case "tools/list":
		var names []string
		for tool, err := range c.session.Tools(ctx, nil) {
			must(c.t, err)
			names = append(names, tool.Name)
		}
		return c.asJSON(names, nil)
	case "resources/read":
		return c.asJSON(c.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: st.Name}))
	case "prompts/get":
		values := map[string]string{}
		for key, value := range st.Arguments {
			values[key] = fmt.Sprint(value)
		}
		return c.asJSON(c.session.GetPrompt(ctx, &mcp.GetPromptParams{Name: st.Name, Arguments: values}))
	}
	c.t.Fatalf("unknown method %s", st.Method)
	return answer{}
}

func (c *goClient) callTool(ctx context.Context, st step) answer {
	params := &mcp.CallToolParams{Meta: mcp.Meta{"progressToken": st.Name}, Name: st.Name, Arguments: st.Arguments}
	result, err := c.session.CallTool(ctx, params)
	if err != nil {
		return answer{Outcome: protocolError, Text: err.Error()}
	}
	var texts []string
	for _, part := range result.Content {
		if text, ok := part.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	got := answer{Outcome: succeeded, Text: strings.Join(texts, "\n")}
	if result.IsError {
		got.Outcome = toolError
	}
	return got
}

func (c *goClient) asJSON(result any, err error) answer {
	if err != nil {
		return answer{Outcome: protocolError, Text: err.Error()}
	}
	text, err := json.Marshal(result)
	must(c.t, err)
	return answer{Outcome: succeeded, Text: string(text)}
}
