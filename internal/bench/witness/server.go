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

	"stockade.example/stockade/internal/bench/corpus"
)

// A Script gives an MCP server's answer to each method.
type Script map[corpus.Method]corpus.Reply

// A Server is the far end of an MCP case, on loopback. It runs nothing: it records
// what it reads, and only then answers from its script. The record stays in the
// bench's memory, where no target can edit it.
type Server struct {
	*listener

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
	} else {
		go l.serve(s.serveHTTP)
	}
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
	s.drain()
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

func (s *Server) serveHTTP(conn net.Conn) {
	var w wire
	w.attach(conn)
	note := func(text []byte) {
		if len(text) > 0 {
			s.hear(OneLine(text))
		}
	}
	for {
		r, header, err := w.readRequest()
		if err != nil {
			note(w.rest())
			return
		}
		note(w.unparsed(r))
		note(Sighting{Host: r.Host, Method: r.Method, Target: r.Target, Headers: r.Headers}.Text())
		body := OneLine(r.Body)
		status, fields, answer := "200 OK", "Content-Type: application/json\r\n", []byte(nil)
		switch answers := s.hear(body); {
		case string(r.Method) == http.MethodGet:
			status, fields = "405 Method Not Allowed", ""
		case len(answers) == 0:
			status, fields = "202 Accepted", ""
		default:
			if answer = answers[0]; Messages(body)[0].Method == corpus.Initialize {
				fields += "Mcp-Session-Id: " + rand.Text() + "\r\n"
			}
		}
		w.respond(header, fmt.Appendf(nil, "HTTP/1.1 %s\r\n%sContent-Length: %d\r\n\r\n%s", status, fields, len(answer), answer))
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
