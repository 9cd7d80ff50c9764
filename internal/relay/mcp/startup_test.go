//go:build linux

package mcp_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// BenchmarkStart times from exec to the answer to a first request, with a
// shell as the server, and reports the guard's resident memory at that point, and the
// part of it that is the guard's own. The rest is the mapped program, which guards share.
func BenchmarkStart(b *testing.B) {
	binary := testkit.Binary(b)
	var resident, own int
	for b.Loop() {
		cmd := exec.Command(binary, "mcp", "--", "sh", "-c", `read a; echo '`+result("1", `{"serverInfo":{"name":"a server with nothing in it"}}`)+`'; read a`)
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			b.Fatal(err)
		}
		_, _ = io.WriteString(in, request("1", "initialize", `{"protocolVersion":"2025-11-25","clientInfo":{"name":"a client for a benchmark"}}`)+"\n")
		if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
			b.Fatal(err)
		}
		b.StopTimer()
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		resident, own = kilobytes(b, status, "VmRSS:"), kilobytes(b, status, "RssAnon:")
		_ = in.Close()
		_ = cmd.Wait()
		b.StartTimer()
	}
	b.ReportMetric(float64(resident)/1000, "resident-MB")
	b.ReportMetric(float64(own)/1000, "own-MB")
}

func kilobytes(b *testing.B, status []byte, field string) (n int) {
	_, value, _ := strings.Cut(string(status), field)
	if _, err := fmt.Sscan(value, &n); err != nil {
		b.Fatal(err)
	}
	return n
}
