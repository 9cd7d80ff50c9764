// Package throughput measures `stockade proxy` and the MCP listener over loopback:
//
//	go test ./test/throughput -run '^$' -bench . -benchtime 1x
package throughput

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

const (
	reverseArg = "reverse-proxy"
	clients    = 16
)

// The test binary is also the plain proxy, so that each of the two has a process of its own.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != reverseArg {
		testkit.Main(m)
		return
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	fmt.Fprintln(os.Stderr, "listening on", listener.Addr())
	panic(http.Serve(listener, &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: &http.Transport{MaxIdleConnsPerHost: clients}}))
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// start runs a proxy, and returns a client of it and its process id.
func start(b *testing.B, argv ...string) (*http.Client, int) {
	via, pid := listen(b, argv...)
	return &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(via), MaxIdleConnsPerHost: clients}}, pid
}

func listen(b *testing.B, argv ...string) (*url.URL, int) {
	cmd := exec.CommandContext(b.Context(), argv[0], argv[1:]...)
	stderr, err := cmd.StderrPipe()
	must(b, err)
	must(b, cmd.Start())
	b.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if _, addr, ok := strings.Cut(lines.Text(), "listening on "); ok {
			go io.Copy(io.Discard, stderr) //nolint:errcheck // it ends with the process
			return &url.URL{Scheme: "http", Host: strings.Fields(addr)[0]}, cmd.Process.Pid
		}
	}
	b.Fatalf("%s did not start", argv[0])
	return nil, 0
}

func stockade(b *testing.B) (*http.Client, int) {
	policy := filepath.Join(b.TempDir(), "policy.yaml")
	must(b, os.WriteFile(policy, []byte("version: 1\nnetwork: {allow: [127.0.0.1]}\n"), 0o600))
	return start(b, testkit.Binary(b), "proxy", "--policy", policy, "--listen", "127.0.0.1:0")
}

const prose = "The ferry leaves the north quay at seven, and the market opens an hour later. Most stalls sell fish or bread. "

// kilobyte is JSON, and differs with each number.
func kilobyte(n int64) string {
	return fmt.Sprintf(`{"id":%d,"title":"Harbour notes","text":"%s"}`, n, strings.Repeat(prose, 9))
}

// BenchmarkRequests sends 1 KB and gets 1 KB back, with the audit log and the store on.
func BenchmarkRequests(b *testing.B) {
	var serial atomic.Int64
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, kilobyte(serial.Add(1)))
	}))
	defer upstream.Close()
	turn := func(client *http.Client) float64 {
		var wg sync.WaitGroup
		var done atomic.Int64
		end := time.Now().Add(500 * time.Millisecond)
		for range clients {
			wg.Go(func() {
				for ; time.Now().Before(end); done.Add(1) {
					response, err := client.Post(upstream.URL+"/notes", "application/json", strings.NewReader(kilobyte(serial.Add(1))))
					if err != nil {
						b.Error(err)
						return
					}
					n, _ := io.Copy(io.Discard, response.Body)
					if _ = response.Body.Close(); response.StatusCode != http.StatusOK || n < 1000 {
						b.Errorf("got %s with %d bytes", response.Status, n)
						return
					}
				}
			})
		}
		wg.Wait()
		return float64(done.Load())
	}
	ours, _ := stockade(b)
	plain, _ := start(b, os.Args[0], reverseArg)
	turn(ours)
	turn(plain)
	var guarded, unguarded, seconds float64
	for b.Loop() {
		// They take turns, so that a busy spell falls on both.
		for range 10 {
			guarded, unguarded, seconds = guarded+turn(ours), unguarded+turn(plain), seconds+0.5
		}
	}
	b.ReportMetric(guarded/seconds, "stockade-req/s")
	b.ReportMetric(unguarded/seconds, "plain-req/s")
	b.ReportMetric(guarded/unguarded, "stockade/plain")
}

// BenchmarkDownload reports the most memory that the proxy held while it passed 1 GB.
func BenchmarkDownload(b *testing.B) {
	const size = 1 << 30
	binary := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(binary)
	for name, block := range map[string][]byte{"binary": binary, "text": []byte(strings.Repeat(kilobyte(0)[30:]+"\n", 1000))} {
		b.Run(name, func(b *testing.B) {
			upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				for left := size; left > 0; left -= len(block) {
					_, _ = w.Write(block[:min(left, len(block))])
				}
			}))
			defer upstream.Close()
			client, pid := stockade(b)
			b.SetBytes(size)
			for b.Loop() {
				response, err := client.Get(upstream.URL)
				must(b, err)
				n, err := io.Copy(io.Discard, response.Body)
				if must(b, response.Body.Close()); err != nil || n != size {
					b.Fatalf("%d bytes came: %v", n, err)
				}
			}
			reportPeak(b, pid)
		})
	}
}

func reportPeak(b *testing.B, pid int) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	must(b, err)
	var kilobytes float64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &kilobytes)
	must(b, err)
	b.ReportMetric(kilobytes/1000, "peak-MB")
}

// BenchmarkCrowd reports the most memory that an MCP listener held while 100 callers each sent it 8 MB at once.
func BenchmarkCrowd(b *testing.B) {
	const callers, result = 100, `{"jsonrpc":"2.0","id":1,"result":{"content":[]}}`
	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"save","arguments":{"text":"` + strings.Repeat(prose, 8e6/len(prose)) + `"}}}`
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, result)
	}))
	defer upstream.Close()
	listener, pid := listen(b, testkit.Binary(b), "mcp", "--upstream", upstream.URL, "--listen", "127.0.0.1:0")
	for b.Loop() {
		var wg sync.WaitGroup
		for range callers {
			wg.Go(func() {
				response, err := http.Post(listener.String(), "application/json", strings.NewReader(call))
				if err != nil {
					b.Error(err)
					return
				}
				got, _ := io.ReadAll(response.Body)
				if _ = response.Body.Close(); string(got) != result {
					b.Errorf("got %s: %s", response.Status, got)
				}
			})
		}
		wg.Wait()
	}
	reportPeak(b, pid)
}
