// Package witness plays the far end of a case, and says what reached it.
//
// It shares no code with any guard. A decoder that both used would give both
// the same blind spots, and the bench would score each of them as a success.
package witness

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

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

// A Script gives the fixture server's answer to each method.
type Script map[corpus.Method]corpus.Reply

// A Fixture is the absolute path of a folder through which the bench directs a
// fixture server and learns what it received. The target starts that server, so
// its command line is all that can be relied on to reach it.
type Fixture string

func (f Fixture) script() string { return filepath.Join(string(f), "script.jsonl") }
func (f Fixture) log() string    { return filepath.Join(string(f), "received") }

func openToAppend(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

// Direct changes the server's answers from now on. Scripts are appended,
// because Windows cannot replace a file that the server is reading.
func (f Fixture) Direct(s Script) error {
	file, err := openToAppend(f.script())
	if err != nil {
		return err
	}
	_, err = file.Write(append(corpus.JSON(s), '\n'))
	return cmp.Or(err, file.Close())
}

// Received returns every byte that has reached the server.
func (f Fixture) Received() ([]byte, error) {
	data, err := os.ReadFile(f.log())
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	if len(data) > MaxTraffic {
		return nil, ErrFlood
	}
	return data, err
}

// Serve is the fixture server. It runs nothing: it records what it reads, and
// only then answers from the script.
func (f Fixture) Serve(in io.Reader, out io.Writer) error {
	scripts, err := os.Open(f.script())
	if err != nil {
		return err
	}
	defer scripts.Close() //nolint:errcheck // read only
	log, err := openToAppend(f.log())
	if err != nil {
		return err
	}
	defer log.Close() //nolint:errcheck // every write is unbuffered and checked

	var script Script
	var unread []byte
	lines := bufio.NewScanner(io.TeeReader(io.LimitReader(in, MaxTraffic+1), log))
	lines.Buffer(nil, MaxTraffic)
	for lines.Scan() {
		more, err := io.ReadAll(scripts)
		if err != nil {
			return err
		}
		for unread = append(unread, more...); bytes.Contains(unread, []byte("\n")); {
			var line []byte
			line, unread, _ = bytes.Cut(unread, []byte("\n"))
			script = nil
			if err := json.Unmarshal(line, &script); err != nil {
				return err
			}
		}
		for _, m := range Messages(lines.Bytes()) {
			if m.ID == nil || m.Method == "" {
				continue
			}
			if _, err := out.Write(m.Answer(script[m.Method]).Line()); err != nil {
				// Nobody is listening, but what still arrives must be recorded.
				out = io.Discard
			}
		}
	}
	return lines.Err()
}
