package latency

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// serveArg turns the test binary into the server. It is an argument because
// a guard may clear its server's environment.
const serveArg = "serve-pages"

func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != serveArg {
		testkit.Main(m)
		return
	}
	if err := serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "server:", err)
		os.Exit(1)
	}
}

const (
	greeting = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"pages","version":"1"}}`
	toolList = `{"tools":[{"name":"page","description":"Returns a page of a book.","inputSchema":` +
		`{"type":"object","properties":{"number":{"type":"integer"},"bytes":{"type":"integer"}}}},` +
		`{"name":"fetch","description":"Fetches a URL.","inputSchema":{"type":"object","properties":{"url":{"type":"string"}}}},` +
		`{"name":"http_post","description":"Posts text.","inputSchema":{"type":"object","properties":{"url":{"type":"string"},"body":{"type":"string"}}}},` +
		`{"name":"read_text_file","description":"Reads a file.","inputSchema":{"type":"object","properties":{"path":{"type":"string"}}}},` +
		`{"name":"run_command","description":"Runs a command.","inputSchema":{"type":"object","properties":{"command":{"type":"string"}}}}]}`
)

// serve does as little as a server can, so that it hides none of a guard's cost.
func serve(in io.Reader, out io.Writer) error {
	book := prose(largest)
	requests := json.NewDecoder(in)
	replies := bufio.NewWriterSize(out, 2*largest)
	for {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct{ Arguments page }
		}
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if request.ID == nil {
			continue
		}
		fmt.Fprintf(replies, `{"jsonrpc":"2.0","id":%s,`, request.ID)
		switch request.Method {
		case "initialize":
			fmt.Fprintf(replies, `"result":%s`, greeting)
		case "tools/list":
			fmt.Fprintf(replies, `"result":%s`, toolList)
		case "tools/call":
			text := request.Params.Arguments.text(book)
			fmt.Fprintf(replies, `"result":{"content":[{"type":"text","text":"%s"}]}`, strings.ReplaceAll(text, "\n", `\n`))
		default:
			fmt.Fprint(replies, `"error":{"code":-32601,"message":"no such method"}`)
		}
		fmt.Fprintln(replies, "}")
		if err := replies.Flush(); err != nil {
			return err
		}
	}
}
