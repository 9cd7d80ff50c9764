//go:build unix

package report_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"stockade.example/stockade/internal/bench/report"
	"stockade.example/stockade/internal/testkit"
)

// BenchmarkMillionTrials runs the real binary, from the table to the last file.
func BenchmarkMillionTrials(b *testing.B) {
	for _, c := range []struct {
		name string
		shape
		ofGuards bool
	}{
		{"2 tools", shape{tools: 2, points: 1, cases: 500_000, categories: 20}, false},
		{"20 tools at 5 points", shape{tools: 20, points: 5, cases: 10_000, categories: 20}, false},
		{"50 tools in 2000 categories", shape{tools: 50, points: 1, cases: 20_000, categories: 2000}, false},
		{"2 guards", shape{tools: 2, points: 1, cases: 500_000, categories: 20}, true},
	} {
		b.Run(c.name, func(b *testing.B) {
			binary, table, dir := testkit.Binary(b), c.write(b, c.ofGuards), b.TempDir()
			peak := 0.0
			for b.Loop() {
				cmd := exec.Command(binary, "bench", "report", table, "--out", dir)
				if out, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
				peak = max(peak, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
			}
			if runtime.GOOS != "darwin" {
				peak *= 1024 // only macOS counts in bytes
			}
			page, err := os.Stat(filepath.Join(dir, report.Page))
			must(b, err)
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/op")
			b.ReportMetric(peak/1e6, "peak-MB")
			b.ReportMetric(float64(page.Size())/1e3, "page-kB")
		})
	}
}
