package mcp

import (
	"bytes"
	"crypto/x509"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"

	"stockade.example/stockade/internal/lines"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/sse"
)

type tooLongError = lines.TooLongError

var errCompressed = errors.New("compressed, and Stockade reads only plain messages")

func checkPlain(h http.Header) error {
	if coding := strings.Join(h.Values("Content-Encoding"), ","); coding != "" && !strings.EqualFold(coding, "identity") {
		return errCompressed
	}
	return nil
}

// readBody returns one message. With an error, it returns as much as it read.
func readBody(h http.Header, body io.Reader, limit int) ([]byte, error) {
	if err := checkPlain(h); err != nil || body == nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	if len(data) > limit {
		return data, tooLongError{Limit: limit}
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

func trimSpace(data []byte) []byte { return bytes.Trim(data, " \t\r\n") }

func succeeded(res *http.Response) bool { return res.StatusCode/100 == 2 }

func isStream(res *http.Response) bool {
	kind, _, _ := mime.ParseMediaType(res.Header.Get("Content-Type"))
	return kind == eventStream && succeeded(res)
}

// eventMargin leaves room for an event's id and type, so that the limit is on its message.
const eventMargin = 4 << 10

// readEvents passes each whole event to handle, until that returns false or the stream ends, when it returns io.EOF.
func readEvents(res *http.Response, limit int, handle func(sse.Event) bool) error {
	if err := checkPlain(res.Header); err != nil {
		return err
	}
	for events := sse.NewReader(res.Body, limit+eventMargin); ; {
		e, err := events.Next()
		switch {
		case len(e.Data) > limit || errors.As(err, new(sse.TooLongError)):
			return tooLongError{Limit: limit}
		case err != nil:
			return err
		case !handle(e):
			return nil
		}
	}
}

// unusable reports whether reading a reply again would fail again.
func unusable(err error) bool {
	return errors.As(err, new(tooLongError)) || errors.Is(err, errCompressed)
}

// broken words, and records if it is a refusal, why a reply could not be read to its end.
func (c *conversation) broken(err error) string {
	switch {
	case unusable(err):
		return c.malformed(c.server, err)
	case errors.Is(err, errNoRoom):
		return "Stockade: the server answered, and its reply was dropped: " + err.Error()
	case err == nil || errors.Is(err, io.EOF):
		return "Stockade: the server ended its reply without an answer"
	}
	return "Stockade: the server's reply broke off: " + safetext.OwnWords(err)
}

func unreachable(err error) string {
	text := "Stockade: the request to the server failed: " + safetext.OwnWords(err)
	if errors.As(err, new(x509.UnknownAuthorityError)) {
		text += "\nFix: if you trust that authority, add it to the system's roots or, on Linux, name its PEM file in SSL_CERT_FILE"
	}
	return text
}
