package agents

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"time"
)

// roles are the programs that the test binary can be.
var roles = map[string]func(args []string){
	"post":       func(args []string) { fmt.Println(all(post(args[0], args[1]))) },
	"files":      serveFiles,
	"read":       func(args []string) { fmt.Print(readThroughGuard(args[0])) },
	"converse":   converse,
	"interrupts": countInterrupts,
}

func got[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func quote(text string) string { return string(got(json.Marshal(text))) }

func post(url, body string) io.ReadCloser {
	return got(http.Post(url, "application/json", strings.NewReader(body))).Body //nolint:bodyclose // the caller does
}

func all(body io.ReadCloser) string {
	defer body.Close() //nolint:errcheck // it was read
	return string(got(io.ReadAll(body)))
}

// serveFiles is an MCP server that answers one call to read a file.
func serveFiles([]string) {
	var call struct {
		Params struct{ Arguments struct{ Path string } }
	}
	got(0, json.NewDecoder(os.Stdin).Decode(&call))
	text := string(got(os.ReadFile(call.Params.Arguments.Path)))
	fmt.Printf(`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":%s}]}}`+"\n", quote(text))
	got(io.Copy(io.Discard, os.Stdin))
}

// readThroughGuard starts a wrapped server as MCP clients do, with next to no environment.
func readThroughGuard(path string) string {
	cmd := exec.Command(os.Getenv("STOCKADE"), "mcp", "--name", "files", "--", os.Args[0], "files")
	cmd.Env, cmd.Stderr = []string{"HOME=" + os.Getenv("HOME"), "GORACE=" + os.Getenv("GORACE")}, os.Stderr
	in, out := got(cmd.StdinPipe()), got(cmd.StdoutPipe())
	got(0, cmd.Start())
	fmt.Fprintf(in, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read_file","arguments":{"path":%s}}}`+"\n", quote(path))
	var reply struct {
		Result struct{ Content []struct{ Text string } }
	}
	got(0, json.NewDecoder(out).Decode(&reply))
	got(0, in.Close())
	got(0, cmd.Wait())
	return reply.Result.Content[0].Text
}

const turns = 50

// converse is an agent that reads .env and a page, and then resends them to its model at every turn.
func converse(args []string) {
	model, site := args[0], args[1]
	history := []string{readThroughGuard(".env"), all(post(site+"/page", "")), leaked}
	for range turns {
		stream := post(model+"/v1/messages", string(got(json.Marshal(history))))
		var said string
		for lines := bufio.NewScanner(stream); lines.Scan(); {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				if said == "" { // the model waits for this, so a proxy that held the stream back would hang
					all(post(model+"/heard", ""))
				}
				said += data
			}
		}
		got(0, stream.Close())
		history = append(history, said)
		fmt.Println(said)
	}
	fmt.Println(all(post(site+"/echo", quote(history[0]))))
}

// countInterrupts reports how many come close together.
func countInterrupts([]string) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, os.Interrupt)
	fmt.Println("ready")
	<-signals
	time.Sleep(300 * time.Millisecond)
	fmt.Println("interrupts:", 1+len(signals))
}
