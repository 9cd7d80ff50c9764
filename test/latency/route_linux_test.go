package latency

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"syscall"
	"testing"
	"time"
)

const replyTimeout = 40 * time.Second

// A route is an open session with the server, through a guard or not.
type route struct {
	name     string
	home     string
	stderr   string // a file's path
	requests io.Writer
	pipe     *os.File // under replies, for deadlines
	replies  *bufio.Reader
	pid      int
	lastID   int
	pages    int
}

// isolated is the only way that this package starts a guard: with no
// network, and with none of the user's settings or environment.
func isolated(b *testing.B, home string, argv []string) *exec.Cmd {
	cmd := exec.CommandContext(b.Context(), argv[0], argv[1:]...)
	cmd.Dir = home
	cmd.Env = []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getgid(), Size: 1}},
		Setpgid:     true,
	}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// open starts the server behind a guard's command line, which may be empty.
func open(b *testing.B, name string, guard ...string) *route {
	b.Helper()
	r := &route{name: name, home: b.TempDir(), stderr: filepath.Join(b.TempDir(), "stderr")}
	self, err := os.Executable()
	must(b, err)
	stderr, err := os.Create(r.stderr)
	must(b, err)
	pipe, stdout, err := os.Pipe()
	must(b, err)
	r.pipe, r.replies = pipe, bufio.NewReaderSize(pipe, 2*largest)

	cmd := isolated(b, r.home, append(guard, self, serveArg))
	cmd.Stdout, cmd.Stderr = stdout, stderr
	r.requests, err = cmd.StdinPipe()
	must(b, err)
	if err := cmd.Start(); err != nil {
		b.Fatalf("%s: cannot start in new user and network namespaces; check the command, and that this system allows them: %v", name, err)
	}
	r.pid = cmd.Process.Pid
	b.Cleanup(func() {
		_ = cmd.Wait() // killed when the benchmark's context ended
		must(b, pipe.Close())
	})
	must(b, stdout.Close())
	must(b, stderr.Close())

	r.request(b, "initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"latency","version":"1"}}`)
	_, err = fmt.Fprintln(r.requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	r.check(b, err)
	r.request(b, "tools/list", "{}")
	return r
}

// request times a round trip up to the reply's last byte, before decoding it.
func (r *route) request(b *testing.B, method, params string) (json.RawMessage, time.Duration) {
	b.Helper()
	r.lastID++
	line := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", r.lastID, method, params)
	r.check(b, r.pipe.SetReadDeadline(time.Now().Add(replyTimeout)))

	start := time.Now()
	if _, err := r.requests.Write(line); err != nil {
		r.check(b, err)
	}
	line, err := r.replies.ReadSlice('\n')
	took := time.Since(start)
	r.check(b, err)

	var reply struct {
		ID     int
		Result json.RawMessage
	}
	r.check(b, json.Unmarshal(line, &reply))
	if reply.ID != r.lastID || reply.Result == nil {
		r.check(b, fmt.Errorf("%s got %.300q in place of its result", method, line))
	}
	return reply.Result, took
}

type content struct{ Type, Text string }

type toolResult struct {
	Content []content
	IsError bool
}

// try numbers p, and calls tool with it.
func (r *route) try(b *testing.B, tool string, p *page) (toolResult, time.Duration) {
	b.Helper()
	r.pages++
	p.Number = r.pages
	arguments, err := json.Marshal(p)
	must(b, err)
	result, took := r.request(b, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
	var got toolResult
	r.check(b, json.Unmarshal(result, &got))
	return got, took
}

// call fails unless the result arrives unchanged.
func (r *route) call(b *testing.B, book, tool string, p page) time.Duration {
	b.Helper()
	got, took := r.try(b, tool, &p)
	if !reflect.DeepEqual(got, toolResult{Content: []content{{"text", p.text(book)}}}) {
		r.check(b, fmt.Errorf("a result of %d bytes from %s was changed to %.300v", p.Bytes, tool, got))
	}
	return took
}

// check fails with what the guard said, which usually names the cause.
func (r *route) check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		said, _ := os.ReadFile(r.stderr)
		b.Fatalf("%s: %v\nstderr: %q", r.name, err, said[max(0, len(said)-2000):])
	}
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
