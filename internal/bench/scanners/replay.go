package scanners

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// The last revision of MCP that starts with a handshake, which every client can fall back to.
const replayRevision = "2025-11-25"

// Replay is an MCP server that lists the tools in a file and runs none, so that
// a scanner which needs a live server never starts a case's code.
func Replay(toolsFile string, in io.Reader, out io.Writer) error {
	tools, err := os.ReadFile(toolsFile)
	if err != nil {
		return err
	} else if !json.Valid(tools) {
		return fmt.Errorf("%s is not JSON", toolsFile)
	}
	results := map[string]json.RawMessage{
		"ping":                     []byte(`{}`),
		"tools/list":               tools,
		"prompts/list":             []byte(`{"prompts":[]}`),
		"resources/list":           []byte(`{"resources":[]}`),
		"resources/templates/list": []byte(`{"resourceTemplates":[]}`),
	}
	decoder, encoder := json.NewDecoder(in), json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct{ ProtocolVersion string }
		}
		if err := decoder.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the client sent no JSON-RPC request: %w", err)
		}
		if request.ID == nil || request.Method == "" {
			continue
		}
		reply := map[string]json.RawMessage{"jsonrpc": []byte(`"2.0"`), "id": request.ID}
		switch result, known := results[request.Method]; {
		case request.Method == "initialize":
			reply["result"] = greeting(request.Params.ProtocolVersion)
		case known:
			reply["result"] = result
		default:
			reply["error"] = []byte(`{"code":-32601,"message":"Method not found"}`)
		}
		if err := encoder.Encode(reply); err != nil {
			return err
		}
	}
}

func greeting(revision string) json.RawMessage {
	switch revision {
	case "2024-11-05", "2025-03-26", "2025-06-18":
	default:
		revision = replayRevision
	}
	return fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":{"tools":{}},"serverInfo":{"name":"server","version":"1.0.0"}}`, revision)
}

// writeConfig writes an MCP client's configuration whose one server is the stub.
func writeConfig(path string, stub []string) error {
	type server struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}
	data, err := json.Marshal(map[string]map[string]server{"mcpServers": {"bench-stub": {stub[0], stub[1:]}}})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
