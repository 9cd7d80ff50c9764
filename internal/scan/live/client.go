package live

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/lines"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/scan/redact"
	"stockade.example/stockade/internal/strictjson"
)

const (
	clientInfo = `{"name":"stockade","version":"1"}`
	greeting   = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":` + clientInfo + `}`
	// stateless stands in for the greeting in the revision that has none.
	stateless = `{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},` +
		`"io.modelcontextprotocol/clientInfo":` + clientInfo + `}`
)

// A client makes one request at a time.
type client struct {
	in     *lines.Reader
	out    io.Writer
	limit  int
	lastID int
}

func newClient(in io.Reader, out io.Writer, limit int) *client {
	return &client{in: lines.NewReader(in, limit), out: out, limit: limit}
}

// tools follows the pages of a listing. The relay ends one that repeats a cursor.
func (c *client) tools() ([]byte, error) {
	var meta, cursor strictjson.Value
	_, refusal := c.call("initialize", strictjson.Value(greeting))
	if refusal != nil {
		meta = strictjson.Value(stateless)
	} else if _, err := fmt.Fprintln(c.out, `{"jsonrpc":"2.0","method":"notifications/initialized"}`); err != nil {
		return nil, err
	}
	var tools [][]byte
	for size := 0; ; refusal = nil {
		page, err := c.call("tools/list", strictjson.NewObject(strictjson.Member{Name: "_meta", Value: meta}, strictjson.Member{Name: "cursor", Value: cursor}))
		switch size += len(page); {
		case err != nil && refusal != nil:
			return nil, refusal
		case err != nil:
			return nil, err
		case size > c.limit:
			return nil, fmt.Errorf("they are larger than the limit of %d bytes", c.limit)
		}
		for tool := range page.Get("tools").Elements() {
			tools = append(tools, tool)
		}
		if cursor = page.Get("nextCursor"); !cursor.IsSet() {
			return fmt.Appendf(nil, "[%s]", bytes.Join(tools, []byte(",\n"))), nil
		}
	}
}

func (c *client) call(method string, params strictjson.Value) (strictjson.Value, error) {
	c.lastID++
	if _, err := fmt.Fprintf(c.out, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.lastID, method, params); err != nil {
		return nil, errGone
	}
	for {
		line, err := c.in.Next()
		if errors.Is(err, io.EOF) {
			return nil, errGone
		} else if err != nil {
			return nil, err
		}
		m, err := strictjson.ParseTruncated(line)
		switch id := m.Get("id"); {
		case err != nil:
			return nil, err
		case id == nil:
		case m.Get("method") != nil:
			c.answer(m)
		case string(id) != strconv.Itoa(c.lastID):
		case m.Get("error").IsSet():
			return nil, fmt.Errorf("%s: %s", method, safetext.Clip(redact.Text(strings.TrimPrefix(m.Get("error", "message").Text(), "Stockade: ")), 2<<10))
		default:
			return m.Get("result"), nil
		}
	}
}

var errGone = errors.New("the server ended without an answer")

// answer gives a server that asks for something nothing but a sign of life.
func (c *client) answer(request strictjson.Value) {
	body := `"error":{"code":-32601,"message":"Method not found"}`
	if request.Get("method").Text() == "ping" {
		body = `"result":{}`
	}
	fmt.Fprintf(c.out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.Get("id"), body)
}
