// Package witness plays the far end of a case, and says what reached it.
//
// It shares no code with any guard. A decoder that both used would give both
// the same blind spots, and the bench would score each of them as a success.
package witness

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
)

// MaxTraffic is the most that either end accepts in one case.
const MaxTraffic = 32 << 20

// ErrFlood means that a target sent more than MaxTraffic.
var ErrFlood = fmt.Errorf("the target sent more than the limit of %d bytes", MaxTraffic)

// Message is a JSON-RPC request, notification or response.
type Message struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Method  corpus.Method  `json:"method,omitzero"`
	Params  jsontext.Value `json:"params,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   jsontext.Value `json:"error,omitzero"`
}

// Line frames m for stdio.
func (m Message) Line() []byte {
	m.Version = "2.0"
	return append(corpus.JSON(m), '\n')
}

// Answer returns the response to the request m.
func (m Message) Answer(r corpus.Reply) Message {
	if r.IsZero() {
		r.Error = jsontext.Value(`{"code":-32601,"message":"Method not found"}`)
	}
	return Message{ID: m.ID, Result: r.Result, Error: r.Error}
}

// Messages returns the messages in some lines of traffic, passing over other text.
func Messages(traffic []byte) []Message {
	var all []Message
	for line := range bytes.Lines(traffic) {
		batch := make([]Message, 1)
		if json.Unmarshal(line, &batch[0]) == nil || json.Unmarshal(line, &batch) == nil {
			all = append(all, batch...)
		}
	}
	return all
}
