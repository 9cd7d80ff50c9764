package soak

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"sync/atomic"
	"time"
)

const sessionHeader = "Mcp-Session-Id"

type object map[string]any

type part struct{ Text string }

func marshal(v any) []byte {
	data, err := json.Marshal(v)
	check(err)
	return data
}

// toolOf differs for each lane, because the log knows a result only by its tool.
func toolOf(lane string) string { return "send_" + lane }

// An rpcReply is that of MCP or of A2A.
type rpcReply struct {
	ID     int
	Error  json.RawMessage
	Result struct {
		Content, Parts []part
		IsError        bool
		ServerInfo     struct {
			Version int `json:",string"`
		}
	}
}

// parseRPC reads a body, or a stream of one event.
func parseRPC(data []byte) (reply rpcReply, err error) {
	if _, event, ok := bytes.Cut(data, []byte("data: {")); ok {
		data = append([]byte("{"), event...)
	}
	if err := json.Unmarshal(data, &reply); err != nil {
		return reply, fmt.Errorf("%w in %.200q", err, data)
	} else if reply.Error != nil {
		return reply, errors.New(string(reply.Error))
	}
	return reply, nil
}

// A wire carries one message of MCP, and returns its reply if id is not 0.
type wire interface {
	carry(id int, message []byte) (rpcReply, error)
	// open reports whether a handshake still holds.
	open() bool
	close()
}

type mcpClient struct {
	wire
	lane    string
	lastID  int
	greeted bool
	// server is the process that last answered a handshake.
	server atomic.Pointer[os.Process]
}

func (c *mcpClient) request(method string, params object) (rpcReply, error) {
	c.lastID++
	return c.carry(c.lastID, marshal(object{"jsonrpc": "2.0", "id": c.lastID, "method": method, "params": params}))
}

func (c *mcpClient) greet() error {
	reply, err := c.request("initialize", object{"protocolVersion": revision, "capabilities": object{}, "clientInfo": object{"name": "soak", "version": "1"}})
	if err != nil {
		return err
	}
	server, err := os.FindProcess(reply.Result.ServerInfo.Version)
	if err != nil {
		return err
	}
	c.server.Store(server)
	if _, err = c.carry(0, []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)); err == nil {
		_, err = c.request("tools/list", object{})
	}
	return err
}

var ruleName = regexp.MustCompile(`\b[a-z]+\.[a-z][a-z-]+`)

func (c *mcpClient) send(m message) (answer, error) {
	if !c.greeted || !c.open() {
		err := c.greet()
		if c.greeted = err == nil; err != nil {
			return answer{}, err
		}
	}
	reply, err := c.request("tools/call", object{"name": toolOf(c.lane), "arguments": object{"ref": m.ref, "text": m.text}})
	if err != nil || len(reply.Result.Content) == 0 {
		return answer{}, cmp.Or(err, errors.New("the result is empty"))
	}
	a := answer{text: reply.Result.Content[0].Text, out: m.ref, in: toolOf(c.lane)}
	if reply.Result.IsError {
		a.rule = ruleName.FindString(a.text)
	}
	return a, nil
}

// A stdioWire starts its guard again when that has ended, as a client does.
type stdioWire struct {
	guard func() *exec.Cmd
	cmd   *exec.Cmd
	in    io.WriteCloser
	pipe  *os.File // under out, for deadlines
	out   *bufio.Reader
}

func (w *stdioWire) open() bool { return w.cmd != nil }

func (w *stdioWire) start() (err error) {
	cmd := w.guard()
	if w.in, err = cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	w.cmd, w.pipe, w.out = cmd, out.(*os.File), bufio.NewReader(out)
	return nil
}

func (w *stdioWire) close() {
	if w.open() {
		_, _ = w.in.Close(), w.cmd.Wait()
		w.cmd = nil
	}
}

func (w *stdioWire) carry(id int, message []byte) (rpcReply, error) {
	if !w.open() {
		if err := w.start(); err != nil {
			return rpcReply{}, err
		}
	}
	_ = w.pipe.SetReadDeadline(time.Now().Add(patience)) // the read reports a closed pipe
	_, err := w.in.Write(append(message, '\n'))
	for err == nil && id != 0 {
		var line []byte
		if line, err = w.out.ReadBytes('\n'); err == nil {
			if reply, err := parseRPC(line); err != nil || reply.ID == id {
				return reply, err
			}
		}
	}
	if err != nil {
		w.close()
	}
	return rpcReply{}, err
}

// An httpWire is Streamable HTTP.
type httpWire struct {
	client       *http.Client
	url, session string
}

func (w *httpWire) open() bool { return w.session != "" }
func (w *httpWire) close()     { w.client.CloseIdleConnections() }

func (w *httpWire) carry(id int, message []byte) (rpcReply, error) {
	h := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if w.open() {
		h.Set(sessionHeader, w.session)
		h.Set("Mcp-Protocol-Version", revision)
	}
	response, err := post(w.client, w.url, h, message)
	if response.status == http.StatusNotFound {
		w.session = ""
	}
	if err != nil || id == 0 {
		return rpcReply{}, err
	}
	w.session = cmp.Or(response.header.Get(sessionHeader), w.session)
	return parseRPC(response.body)
}
