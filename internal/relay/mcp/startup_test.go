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
// shell as the server, and reports the guard's resident memory at that point.
func BenchmarkStart(b *testing.B) {
	binary, kilobytes := testkit.Binary(b), 0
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
		_, resident, _ := strings.Cut(string(status), "VmRSS:")
		if _, err := fmt.Sscan(resident, &kilobytes); err != nil {
			b.Fatal(err)
		}
		_ = in.Close()
		_ = cmd.Wait()
		b.StartTimer()
	}
	b.ReportMetric(float64(kilobytes)/1000, "resident-MB")
}
