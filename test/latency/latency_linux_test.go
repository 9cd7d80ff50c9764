package latency

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/testkit"
)

const largest = 1_000_000

// Routes take turns, so that a busy spell falls on all of them. A turn ends
// early for a slow guard: at 10 s a megabyte, it makes three large calls.
const (
	warmUpCalls = 20
	turnCalls   = 10
	turnTime    = 500 * time.Millisecond
	minRounds   = 3
	sizeTime    = 3 * time.Second
)

func BenchmarkStdioCall(b *testing.B) {
	stockade := open(b, "stockade", testkit.Binary(b), "mcp", "--")
	routes := []*route{open(b, "direct"), stockade}
	if other := strings.Fields(os.Getenv("STOCKADE_OTHER_GUARD")); len(other) > 0 {
		routes = append(routes, open(b, "other", other...))
	}
	book := prose(largest)
	for _, r := range routes {
		for range warmUpCalls {
			r.call(b, book, 200)
		}
	}
	for _, size := range []struct {
		name  string
		bytes int
	}{{"200B", 200}, {"10KB", 10_000}, {"1MB", largest}} {
		b.Run(size.name, func(b *testing.B) {
			samples := map[string][]time.Duration{}
			for b.Loop() {
				measure(b, routes, book, size.bytes, samples)
			}
			report(b, samples)
		})
	}

	log, err := os.ReadFile(filepath.Join(stockade.home, ".local", "state", "stockade", "audit", audit.LogName))
	must(b, err)
	if records := bytes.Count(log, []byte("\n")); records < stockade.pages {
		b.Fatalf("the audit log has %d records for %d calls", records, stockade.pages)
	}
}

// measure adds round trips to samples, under each route's name.
func measure(b *testing.B, routes []*route, book string, size int, samples map[string][]time.Duration) {
	start := time.Now()
	for round := 0; round < minRounds || time.Since(start) < sizeTime; round++ {
		for i := range routes {
			r := routes[(round+i)%len(routes)]
			turn := time.Now()
			for n := 0; n < turnCalls && time.Since(turn) < turnTime; n++ {
				samples[r.name] = append(samples[r.name], r.call(b, book, size))
			}
		}
	}
}

func report(b *testing.B, samples map[string][]time.Duration) {
	direct := medianMicroseconds(samples["direct"])
	ours := medianMicroseconds(samples["stockade"]) - direct
	b.ReportMetric(0, "ns/op") // hides the time of the whole loop, which means nothing
	b.ReportMetric(direct, "direct-µs")
	b.ReportMetric(ours, "stockade-added-µs")
	b.ReportMetric(float64(len(samples["stockade"])), "stockade-calls")
	if other, ok := samples["other"]; ok {
		theirs := medianMicroseconds(other) - direct
		b.ReportMetric(theirs, "other-added-µs")
		b.ReportMetric(float64(len(other)), "other-calls")
		b.ReportMetric(ours/theirs, "stockade/other")
	}
}

func medianMicroseconds(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times))
	middle := (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
	return float64(middle) / float64(time.Microsecond)
}
