package witness

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"net"
	"net/http/httputil"
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/bench/corpus"
)

// A wire reads HTTP requests and loses no text. net/http turns away some
// requests that a careless server would take, and keeps nothing of them.
type wire struct {
	net.Conn
	in     *bufio.Reader
	unread bytes.Buffer // read since the last take
}

func (w *wire) attach(conn net.Conn) {
	w.unread.Reset()
	w.Conn, w.in = conn, bufio.NewReader(io.TeeReader(io.LimitReader(conn, MaxTraffic+1), &w.unread))
}

// take returns the bytes that have been parsed since it was last called.
func (w *wire) take() []byte { return w.unread.Next(w.unread.Len() - w.in.Buffered()) }

// rest returns what could not be parsed, and all that follows it.
func (w *wire) rest() []byte {
	if w.unread.Len() > 0 {
		_, _ = io.Copy(io.Discard, w.in) // a part counts too
	}
	return w.unread.Bytes()
}

// unparsed returns the request just read as it was sent, if its chunks had extensions, which s lacks.
func (w *wire) unparsed(s Sighting) []byte {
	if raw := w.take(); bytes.Count(raw, []byte(";")) > bytes.Count(s.Text(), []byte(";")) {
		return slices.Clone(raw)
	}
	return nil
}

// respond leaves the connection to be read on, since whatever follows has arrived too.
func (w *wire) respond(request textproto.MIMEHeader, response []byte) {
	_, _ = w.Write(response) // the target may have hung up
	if strings.EqualFold(request.Get("Connection"), "close") {
		hangUp(w.Conn)
	}
}

func (w *wire) readRequest() (s Sighting, header textproto.MIMEHeader, err error) {
	text := textproto.NewReader(w.in)
	line, err := text.ReadLine()
	words := strings.Split(line, " ")
	if err != nil || len(words) != 3 || (words[2] != "HTTP/1.1" && words[2] != "HTTP/1.0") {
		return s, nil, errors.New("not a request line")
	}
	if header, err = text.ReadMIMEHeader(); err != nil {
		return s, nil, err
	}
	if strings.EqualFold(header.Get("Expect"), "100-continue") {
		_, _ = io.WriteString(w, "HTTP/1.1 100 Continue\r\n\r\n") // a failure shows in the next read
	}
	s = Sighting{Kind: Request, Host: corpus.Bytes(header.Get("Host")), Method: corpus.Bytes(words[0]), Target: corpus.Bytes(words[1])}
	if s.Headers = HeaderLines(header, "Host"); len(header["Host"]) > 1 {
		s.Headers = HeaderLines(header, "")
	}
	// A request to a proxy has a whole URL, which is cut only if that loses nothing.
	if u, err := corpus.ParseURL(words[1]); err == nil && u.User == "" && !strings.Contains(words[1], "#") {
		if u.Host != corpus.HostName(string(s.Host)) {
			s.Headers = append(s.Headers, corpus.Bytes(":authority: "+u.Authority))
		}
		s.Target = corpus.Bytes(u.Target)
	}
	if !strings.EqualFold(header.Get("Transfer-Encoding"), "chunked") {
		size, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64) // no length, no body
		if s.Body, err = io.ReadAll(io.LimitReader(w.in, size)); err == nil && int64(len(s.Body)) < size {
			err = io.ErrUnexpectedEOF
		}
		return s, header, err
	}
	if s.Body, err = io.ReadAll(httputil.NewChunkedReader(w.in)); err != nil {
		return s, nil, err
	}
	trailer, err := text.ReadMIMEHeader()
	s.Headers = append(s.Headers, HeaderLines(trailer, "")...)
	return s, header, err
}

// HeaderLines writes all but one header as "Name: value", in order of name.
func HeaderLines(header map[string][]string, but string) (lines []corpus.Bytes) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if name != but {
				lines = append(lines, corpus.Bytes(name+": "+value))
			}
		}
	}
	return lines
}
