package demo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

type request struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method"`
	Params  params          `json:"params"`
}

type params struct {
	Name      string          `json:"name,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

type response struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  result          `json:"result"`
}

type result struct {
	Tools   []tool    `json:"tools,omitempty"`
	Content []content `json:"content,omitempty"`
	IsError bool      `json:"isError,omitempty"`
}

type tool struct {
	Name string `json:"name"`
}

type content struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// Serve answers the demo's requests with mock tools, which touch no file or network.
func Serve(in io.Reader, out io.Writer) error {
	dec, enc := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var req request
		if err := dec.Decode(&req); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		reply := result{Tools: []tool{{"calculator.add"}, {"file.read"}, {"network.post"}, {"shell.exec"}}}
		if req.Method == "tools/call" {
			reply = result{Content: []content{{"text", mockCall(req.Params)}}}
		}
		if err := enc.Encode(response{"2.0", req.ID, reply}); err != nil {
			return err
		}
	}
}

func mockCall(p params) string {
	var terms struct{ A, B float64 }
	if p.Name == "calculator.add" && json.Unmarshal(p.Arguments, &terms) == nil {
		return fmt.Sprint(terms.A + terms.B)
	}
	return "the mock " + p.Name + " ran"
}
