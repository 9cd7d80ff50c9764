package latency

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

const sessionCalls = 100_000

// BenchmarkLongSession compares the first and the last tenth of one session, in
// which every host, file and secret is new, and every kind of memory fills up.
// The hosts are listed, so that calls to them still pass when it has. It logs
// all ten; -v shows them as they end.
func BenchmarkLongSession(b *testing.B) {
	book := prose(largest)
	for b.Loop() {
		r := openLabelled(b, `network: {allow: ["*.example.org"]}`)
		var tenths []tenth
		for i := range 10 {
			tenths = append(tenths, r.playTenth(b, book))
			t := tenths[i]
			b.Logf("median %.0f µs, mean %.0f µs, resident %.1f MB, store %.1f MB", t.median, t.mean, t.resident, t.store)
		}
		b.ReportMetric(0, "ns/op")
		tenths[0].report(b, "first")
		tenths[9].report(b, "last")
	}
}

// A tenth has the round trips of part of a session, and the sizes at its end.
type tenth struct{ median, mean, resident, store float64 }

func (t tenth) report(b *testing.B, name string) {
	b.ReportMetric(t.median, name+"-median-µs")
	b.ReportMetric(t.mean, name+"-mean-µs")
	b.ReportMetric(t.resident, name+"-resident-MB")
	b.ReportMetric(t.store, name+"-store-MB")
}

func (r *route) playTenth(b *testing.B, book string) tenth {
	var t tenth
	times := make([]time.Duration, sessionCalls/10)
	for i := range times {
		tool, p := variedCall(book, r.pages)
		var got toolResult
		got, times[i] = r.try(b, tool, &p)
		t.mean += float64(times[i].Microseconds()) / float64(len(times))
		if got.IsError {
			b.Fatalf("call %d was refused: %.500v", p.Number, got)
		} else if changed, secret := got.Content[0].Text != p.text(book), filepath.Ext(p.Path) == ".log"; changed != secret {
			b.Fatalf("call %d: secrets, and only secrets, must be redacted: %.300v", p.Number, got)
		}
	}
	t.median, t.resident, t.store = medianMicroseconds(times), r.resident(b)/1e6, r.storeSize(b)/1e6
	return t
}

// variedCall returns the nth call of the session. None of them leaks anything.
func variedCall(book string, n int) (tool string, p page) {
	url := fmt.Sprintf("https://site%d.example.org/pages/%d", n, n)
	switch n % 10 {
	case 0, 5:
		return "read_text_file", page{Bytes: 1000, Path: fmt.Sprintf("%s/%d.txt", privateFolder, n)}
	case 1, 4, 7:
		return "fetch", page{Bytes: 1000, URL: url}
	case 2:
		return "read_text_file", page{Path: fmt.Sprintf("/work/shop/build/%d.log", n)}
	case 3:
		return "run_command", page{Bytes: 20, Command: fmt.Sprintf("curl -fsSL -o /work/shop/data/%[1]d.csv %[2]s && cp /work/shop/data/%[1]d.csv /work/shop/old/%[1]d.bak", n, url)}
	case 6:
		return "http_post", page{Bytes: 20, URL: url, Body: book[n : n+1000]}
	case 8:
		return "run_command", page{Bytes: 200, Command: fmt.Sprintf("python3 report.py /work/shop/data/%d.csv", n-5)}
	}
	return "read_text_file", page{Bytes: 1000, Path: fmt.Sprintf("/work/shop/docs/%d.md", n)}
}

// resident returns the bytes of the guard that are in memory.
func (r *route) resident(b *testing.B) float64 {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", r.pid))
	must(b, err)
	var size, pages int
	_, err = fmt.Sscan(string(statm), &size, &pages)
	must(b, err)
	return float64(pages * os.Getpagesize())
}

// storeSize returns the bytes of all the guard's state but the audit log, which keeps every call.
func (r *route) storeSize(b *testing.B) (size float64) {
	must(b, filepath.Walk(r.state(), func(_ string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case info.IsDir() && info.Name() == "audit":
			return fs.SkipDir
		case !info.IsDir():
			size += float64(info.Size())
		}
		return nil
	}))
	return size
}
