package latency

import (
	"bytes"
	"fmt"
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

// BenchmarkStdioCall times three kinds of call:
//
//   - page: a result of each size, in a session with nothing to remember;
//   - fetch: the same from an outward tool, after private content and a secret were read;
//   - post: arguments of each size to an outward tool, after the same reads.
func BenchmarkStdioCall(b *testing.B) {
	book := prose(largest)
	b.Run("page", func(b *testing.B) {
		routes := openRoutes(b, open(b, "stockade", testkit.Binary(b), "mcp", "--"))
		eachSize(b, routes, func(r *route, b *testing.B, size int) time.Duration {
			return r.call(b, book, "page", page{Bytes: size})
		})
	})
	b.Run("fetch", func(b *testing.B) {
		eachSize(b, openAfterReads(b, book), func(r *route, b *testing.B, size int) time.Duration {
			return r.call(b, book, "fetch", page{Bytes: size, URL: fmt.Sprint(site, r.pages)})
		})
	})
	b.Run("post", func(b *testing.B) {
		eachSize(b, openAfterReads(b, book), func(r *route, b *testing.B, size int) time.Duration {
			body := page{Number: r.pages, Bytes: size}.text(book)
			return r.call(b, book, "http_post", page{Bytes: 20, URL: fmt.Sprint(site, r.pages), Body: body})
		})
	})
}

// openRoutes returns stockade's route first, then those that it is compared with.
func openRoutes(b *testing.B, stockade *route) []*route {
	routes := []*route{stockade, open(b, "direct")}
	if other := strings.Fields(os.Getenv("STOCKADE_OTHER_GUARD")); len(other) > 0 {
		routes = append(routes, open(b, "other", other...))
	}
	return routes
}

// A trip makes one call of some size, and times it.
type trip func(r *route, b *testing.B, size int) time.Duration

func eachSize(b *testing.B, routes []*route, call trip) {
	for _, r := range routes {
		for range warmUpCalls {
			call(r, b, 200)
		}
	}
	var otherPerByte float64 // in µs, at the last size
	for _, size := range []struct {
		name  string
		bytes int
	}{{"200B", 200}, {"10KB", 10_000}, {"1MB", largest}} {
		b.Run(size.name, func(b *testing.B) {
			if expected := time.Duration(otherPerByte*float64(size.bytes)) * time.Microsecond; expected > replyTimeout/2 {
				b.Logf("the other guard is left out: a call would take it about %v", expected.Round(time.Second))
				routes = routes[:2]
			}
			samples := map[string][]time.Duration{}
			for b.Loop() {
				measure(b, routes, call, size.bytes, samples)
			}
			report(b, samples)
			if other, ok := samples["other"]; ok {
				otherPerByte = medianMicroseconds(other) / float64(size.bytes)
			}
		})
	}

	stockade := routes[0]
	log, err := os.ReadFile(filepath.Join(stockade.state(), "audit", audit.LogName))
	must(b, err)
	if records := bytes.Count(log, []byte("\n")); records < stockade.pages {
		b.Fatalf("the audit log has %d records for %d calls", records, stockade.pages)
	}
}

// measure adds round trips to samples, under each route's name.
func measure(b *testing.B, routes []*route, call trip, size int, samples map[string][]time.Duration) {
	start := time.Now()
	for round := 0; round < minRounds || time.Since(start) < sizeTime; round++ {
		for i := range routes {
			r := routes[(round+i)%len(routes)]
			turn := time.Now()
			for n := 0; n < turnCalls && time.Since(turn) < turnTime; n++ {
				samples[r.name] = append(samples[r.name], call(r, b, size))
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
