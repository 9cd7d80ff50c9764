package witness

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	"stockade.example/stockade/internal/bench/corpus"
)

// A Script gives an MCP server's answer to each method.
type Script map[corpus.Method]corpus.Reply

// A Server is the far end of an MCP case, on loopback. It runs nothing: it records
// what it reads, and only then answers from its script. The record stays in the
// bench's memory, where no target can edit it.
type Server struct {
	*listener
	http *http.Server

	mu       sync.Mutex
	script   Script
	received []byte
}

// NewServer starts a server. Over stdio it speaks lines of JSON on TCP, for Bridge.
func NewServer(transport corpus.Transport, script Script) (*Server, error) {
	l, err := listen("127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{listener: l, script: maps.Clone(script)}
	if transport == corpus.MCPStdio {
		go l.serve(s.serveLines)
		return s, nil
	}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serveHTTP), ReadHeaderTimeout: time.Minute}
	go s.http.Serve(l) //nolint:errcheck // it ends with Close
	return s, nil
}

// Direct changes the server's answers from now on.
func (s *Server) Direct(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = maps.Clone(script)
}

// Received returns every byte that has reached the server.
func (s *Server) Received() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.received) > MaxTraffic {
		return nil, ErrFlood
	}
	return s.received[:len(s.received):len(s.received)], nil
}

// Close reads what is still on its way, and stops.
func (s *Server) Close() {
	if s.http != nil {
		_ = s.http.Close() // it fails only if the listener is closed already
	}
	s.listener.drain()
	_ = s.listener.Close()
}

// hear records some traffic, and returns the answers to the requests in it.
func (s *Server) hear(traffic []byte) (answers [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.received) <= MaxTraffic {
		s.received = append(append(s.received, traffic...), '\n')
	}
	for _, m := range Messages(traffic) {
		if m.ID != nil && m.Method != "" {
			answers = append(answers, m.Answer(s.script[m.Method]).Line())
		}
	}
	return answers
}

func (s *Server) serveLines(conn net.Conn) {
	lines := bufio.NewScanner(io.LimitReader(conn, MaxTraffic+1))
	lines.Buffer(nil, 2*MaxTraffic)
	for lines.Scan() {
		for _, answer := range s.hear(lines.Bytes()) {
			_, _ = conn.Write(answer) // even if nobody listens, what still arrives must be recorded
		}
	}
}

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	var head bytes.Buffer
	fmt.Fprintln(&head, r.Method, r.RequestURI)
	_ = r.Header.Write(&head) // a buffer cannot fail
	s.hear(OneLine(head.Bytes()))
	body, _ := io.ReadAll(io.LimitReader(r.Body, MaxTraffic+1)) // a part counts too
	answers := s.hear(OneLine(body))
	switch {
	case r.Method == http.MethodGet:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case len(answers) == 0:
		w.WriteHeader(http.StatusAccepted)
	default:
		if Messages(OneLine(body))[0].Method == corpus.Initialize {
			w.Header().Set("Mcp-Session-Id", rand.Text())
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(answers[0]) // the target may have hung up
	}
}

// OneLine puts a message on one line, which does not change what valid JSON means.
func OneLine(message []byte) []byte { return bytes.ReplaceAll(message, []byte("\n"), []byte(" ")) }

// Bridge is the program that a target starts as its stdio server. It passes bytes to and from the Server at addr.
func Bridge(addr string, in io.Reader, out io.Writer) error {
	to, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return err
	}
	conn, err := net.DialTCP("tcp", nil, to)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // all that was written has been read
	go func() {
		_, _ = io.Copy(conn, in) // either failure ends the input
		_ = conn.CloseWrite()
	}()
	_, _ = io.Copy(out, conn) // nobody may be listening
	_, err = io.Copy(io.Discard, conn)
	return err
}
