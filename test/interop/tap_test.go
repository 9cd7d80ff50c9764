package interop

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
)

// A direction names one of a tap's two records.
type direction string

const (
	toServer direction = "to-server"
	toClient direction = "to-client"
)

// runTap runs argv, and records each byte in and out before passing it on.
func runTap(prefix string, argv []string) error {
	in, err := os.Create(prefix + string(toServer))
	if err != nil {
		return err
	}
	out, err := os.Create(prefix + string(toClient))
	if err != nil {
		return err
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(out, os.Stdout), os.Stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.MultiWriter(in, stdin), os.Stdin) // a lost byte shows in the comparison
		_ = stdin.Close()
	}()
	return cmd.Run()
}

// A tap is the start of the names of its records.
type tap string

// A message is one recorded line.
type message struct {
	raw    []byte
	ID     json.RawMessage
	Method string
}

func (m message) answers(request message) bool {
	return m.Method == "" && bytes.Equal(m.ID, request.ID)
}

// read returns the whole lines recorded so far.
func (p tap) read(t *testing.T, d direction) []message {
	t.Helper()
	data, err := os.ReadFile(string(p) + string(d))
	must(t, err)
	var messages []message
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		m := message{raw: line}
		// Huge lines are only compared: parsing them is slow under the race detector.
		if len(line) < 1<<20 {
			must(t, json.Unmarshal(line, &m))
		}
		messages = append(messages, m)
	}
	return messages
}

// lastRequest returns the client's latest request.
func (p tap) lastRequest(t *testing.T) message {
	t.Helper()
	for _, m := range slices.Backward(p.read(t, toServer)) {
		if m.Method != "" && m.ID != nil {
			return m
		}
	}
	t.Fatal("the client has sent no request")
	return message{}
}

// through returns messages up to and including the first that is last.
func through(t *testing.T, messages []message, last func(message) bool) []message {
	t.Helper()
	end := slices.IndexFunc(messages, last)
	if end < 0 {
		t.Fatal("the session's last exchange did not cross the guard")
	}
	return messages[:end+1]
}

// sameBytes fails unless the guard passed on exactly what it was sent, in order.
func sameBytes(t *testing.T, d direction, sent, arrived []message) {
	t.Helper()
	for i := range min(len(sent), len(arrived)) {
		if !bytes.Equal(sent[i].raw, arrived[i].raw) {
			t.Fatalf("%s, message %d:\nsent    %.600q\narrived %.600q", d, i+1, sent[i].raw, arrived[i].raw)
		}
	}
	if len(sent) != len(arrived) {
		t.Fatalf("%s: %d messages were sent and %d arrived", d, len(sent), len(arrived))
	}
}

// A listedTool is one entry of a reply to tools/list.
type listedTool struct {
	name string
	raw  string
}

func listedTools(t *testing.T, reply message) []listedTool {
	t.Helper()
	var list struct {
		Result struct{ Tools []json.RawMessage }
	}
	must(t, json.Unmarshal(reply.raw, &list))
	var tools []listedTool
	for _, raw := range list.Result.Tools {
		var tool struct{ Name string }
		must(t, json.Unmarshal(raw, &tool))
		tools = append(tools, listedTool{tool.Name, string(raw)})
	}
	return tools
}
