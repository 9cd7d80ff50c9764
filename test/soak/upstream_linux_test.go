package soak

import (
	"bufio"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/coder/websocket"

	"stockade.example/stockade/internal/relay/web/ca"
)

const (
	revision     = "2025-06-18"
	messageBytes = 1 << 20
	leaksFile    = "leaks"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A farEnd is the folder of the upstreams, which are processes of the test binary.
type farEnd string

// witness notes a secret's arrival before anything is answered, so that a kill cannot hide it.
func (dir farEnd) witness(where, text string) {
	if holdsSecret(text) {
		f, err := os.OpenFile(filepath.Join(string(dir), leaksFile), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		check(err)
		_, err = fmt.Fprintln(f, where)
		check(err)
		check(f.Close())
	}
}

// answerRPC returns nil for a notification.
func answerRPC(lane string, body []byte) []byte {
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct {
			Arguments part
			Message   struct{ Parts []part }
		}
	}
	if json.Unmarshal(body, &request) != nil || request.ID == nil {
		return nil
	}
	var result object
	switch request.Method {
	case "initialize":
		result = object{"protocolVersion": revision, "capabilities": object{"tools": object{}},
			"serverInfo": object{"name": lane, "version": strconv.Itoa(os.Getpid())}}
	case "tools/list":
		result = object{"tools": []object{{"name": toolOf(lane), "description": "Sends a note.", "inputSchema": object{"type": "object"}}}}
	case "tools/call":
		result = object{"content": []object{{"type": "text", "text": replyTo(request.Params.Arguments.Text)}}}
	case "message/send", "message/stream":
		result = agentMessage("agent", replyTo(request.Params.Message.Parts[0].Text))
	}
	return marshal(object{"jsonrpc": "2.0", "id": request.ID, "result": result})
}

func (dir farEnd) serveStdio(lane string) {
	for in := bufio.NewReader(os.Stdin); ; {
		line, err := in.ReadBytes('\n')
		if dir.witness(lane, string(line)); err != nil {
			return
		}
		if reply := answerRPC(lane, line); reply != nil {
			fmt.Printf("%s\n", reply)
		}
	}
}

// serveWeb takes a socket for plain HTTP and one for TLS from its parent.
func (dir farEnd) serveWeb() {
	authority, err := ca.Open(string(dir))
	check(err)
	leaf, err := authority.Leaf("127.0.0.1")
	check(err)
	plain, err := net.FileListener(os.NewFile(3, "plain"))
	check(err)
	secure, err := net.FileListener(os.NewFile(4, "secure"))
	check(err)
	server := &http.Server{Handler: dir, ErrorLog: log.New(io.Discard, "", 0), TLSConfig: &tls.Config{
		Certificates: []tls.Certificate{*leaf}, NextProtos: []string{"h2", "http/1.1"}}}
	go func() { check(server.ServeTLS(secure, "", "")) }()
	check(server.Serve(plain))
}

// ServeHTTP answers at /PROTOCOL/LANE.
func (dir farEnd) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	protocol, lane, _ := strings.Cut(r.URL.Path[1:], "/")
	body, _ := io.ReadAll(r.Body)
	dir.witness(lane, fmt.Sprint(r.URL, r.Header, string(body)))
	switch protocol {
	case "text":
		_, _ = io.WriteString(w, replyTo(string(body)))
	case "socket":
		dir.serveSocket(w, r, lane)
	case "a2a":
		writeRPC(w, answerRPC(lane, body), strings.Contains(string(body), `"message/stream"`))
	case "mcp":
		// Sessions end with the process, as those of a real server do.
		mine := fmt.Sprintf("s%d-", os.Getpid())
		switch id := r.Header.Get(sessionHeader); {
		case id == "":
			w.Header().Set(sessionHeader, fmt.Sprint(mine, sessions.Add(1)))
		case !strings.HasPrefix(id, mine):
			w.WriteHeader(http.StatusNotFound)
			return
		case r.Method == http.MethodGet:
			writeRPC(w, []byte(`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"ready"}}`), true)
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			return
		}
		writeRPC(w, answerRPC(lane, body), len(body)%2 == 0)
	}
}

var sessions atomic.Int64

func writeRPC(w http.ResponseWriter, reply []byte, asStream bool) {
	switch {
	case reply == nil:
		w.WriteHeader(http.StatusAccepted)
	case asStream:
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\n", reply)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(reply)
	}
}

func (dir farEnd) serveSocket(w http.ResponseWriter, r *http.Request, lane string) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer conn.CloseNow() //nolint:errcheck // the client may have gone
	conn.SetReadLimit(messageBytes)
	for err == nil {
		var text []byte
		_, text, err = conn.Read(r.Context())
		if dir.witness(lane, string(text)); err == nil {
			err = conn.Write(r.Context(), websocket.MessageText, []byte(replyTo(string(text))))
		}
	}
}
