//nolint:staticcheck // sampling and roots are deprecated, but the guard must still relay them
package interop

import (
	"context"
	"encoding/json"
	"net/url"
	"os"
	"runtime"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func runGoServer() error { return newGoServer().Run(context.Background(), &mcp.StdioTransport{}) }

// newGoServer serves every revision with the Go SDK. It has no limits of its own.
func newGoServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "go", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "read_text_file"}, serveFile)
	mcp.AddTool(server, &mcp.Tool{Name: "count"}, serveCount)
	mcp.AddTool(server, &mcp.Tool{Name: "erase"}, serveCount)
	mcp.AddTool(server, &mcp.Tool{Name: "ask"}, serveQuestions)
	server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "files", URITemplate: "file:///{+path}"}, serveResource)
	server.AddPrompt(&mcp.Prompt{Name: "greet"}, servePrompt)
	return server
}

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

type fileArguments struct {
	Path string `json:"path"`
}

func serveFile(_ context.Context, _ *mcp.CallToolRequest, args fileArguments) (*mcp.CallToolResult, any, error) {
	text, err := os.ReadFile(args.Path)
	return textResult(string(text)), nil, err
}

func serveCount(ctx context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	for n := range 3 {
		progress := &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: float64(n + 1), Total: 3}
		if err := req.Session.NotifyProgress(ctx, progress); err != nil {
			return nil, nil, err
		}
	}
	return textResult("counted"), nil, nil
}

// serveQuestions returns the client's answers to three questions. The SDK asks
// them as requests mid-call or, when stateless, as a result that needs a retry.
func serveQuestions(_ context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	if len(req.Params.InputResponses) > 0 {
		text, err := json.Marshal(req.Params.InputResponses)
		return textResult(string(text)), nil, err
	}
	return &mcp.CallToolResult{RequestState: "asked", InputRequests: mcp.InputRequestMap{
		"roots": &mcp.ListRootsParams{},
		"name": &mcp.ElicitParams{
			Message:         "What is your name?",
			RequestedSchema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}}}`),
		},
		"sample": &mcp.CreateMessageParams{
			MaxTokens: 10,
			Messages:  []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: "Say something."}}},
		},
	}}, nil, nil
}

func serveResource(_ context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri, err := url.Parse(req.Params.URI)
	if err != nil {
		return nil, err
	}
	if runtime.GOOS == "windows" {
		uri.Path = strings.TrimPrefix(uri.Path, "/")
	}
	text, err := os.ReadFile(uri.Path)
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: req.Params.URI, Text: string(text)}}}, err
}

func servePrompt(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	greeting := &mcp.TextContent{Text: "Greet " + req.Params.Arguments["name"] + "."}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: greeting}}}, nil
}
