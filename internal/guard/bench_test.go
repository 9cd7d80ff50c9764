package guard_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// goFiles joins the files of the Go distribution that match a pattern.
func goFiles(b *testing.B, pattern string) string {
	paths, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, filepath.FromSlash(pattern)))
	var all strings.Builder
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil && !strings.HasSuffix(path, "_test.go") {
			all.Write(data)
		}
	}
	if all.Len() == 0 {
		b.Skip("this benchmark needs Go's source tree")
	}
	return all.String()
}

func fill(unit string, size int) string {
	return strings.ToValidUTF8(strings.Repeat(unit, size/len(unit)+1)[:size], "")
}

// An input makes a JSON object of about the given size.
type input struct {
	name string
	make func(size int) string
}

// tight quotes s with no needless escapes, which would pad a message and flatter its speed.
func tight(s string) string { return string(strictjson.Quote(s)) }

func textOf(name, unit string) input {
	return input{name, func(size int) string { return `{"text":` + tight(fill(unit, size)) + `}` }}
}

func listOf(name, element string) input {
	return input{name, func(size int) string { return `{"x":[` + strings.Repeat(element+",", size/(len(element)+1)) + `0]}` }}
}

// commandsOf makes a call of commands, each just short of the longest that is parsed.
func commandsOf(name, unit string) input {
	const length = 120_000
	script := tight(strings.Repeat(unit, length/len(unit)))
	return input{name, func(size int) string {
		return `{"commands":[` + strings.Repeat(script+",", max(size/len(script), 1)) + `"ls"]}`
	}}
}

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

// bomb returns size bytes of unit, in gzip and base64.
func bomb(b testing.TB, unit string, size int) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(fill(unit, size))); err != nil || w.Close() != nil {
		b.Fatal("cannot compress", err)
	}
	return b64(packed.String())
}

// BenchmarkDecide times a whole decision, from the bytes of the message, and
// encoding/json's reading of the same bytes in turn with it.
func BenchmarkDecide(b *testing.B) {
	const keywords = "api_key=a token: secret password=$x AKIA ghp_ sk-ant- eyJ "
	nested := "%" + strings.Repeat("25", 30)
	inputs := []input{
		textOf("prose", goFiles(b, "src/testdata/Isaac.Newton-Opticks.txt")),
		textOf("code", goFiles(b, "src/net/http/*.go")),
		textOf("worst/keywords", keywords),
		textOf("worst/secrets", github+" "),
		textOf("worst/signed", "https://a.example/?sig=1&token="+jwt+" "),
		textOf("worst/layers", b64(b64(b64("token=%41%42 &#x41; password: a\u200bb of a few words")))+" "),
		textOf("worst/escapes", "%2541&amp;\\\\u0041а\u200b"),
		textOf("worst/tangled", `%5C\\%255C\%25255C%&#53;C\u0025`),
		textOf("worst/false-entities", nested+strings.Repeat("&zz;", 10_000)),
		textOf("worst/nested-entities", nested+strings.Repeat("&zz;", 50)),
		textOf("worst/nested-run", nested+strings.Repeat("A", 200)),
		textOf("worst/bomb", bomb(b, "%2541 ", 1<<20)+"!"),
		textOf("worst/keyword-bomb", bomb(b, keywords, 1<<20)+"!"),
		listOf("worst/small-bombs", quote(bomb(b, "%2541 ", 2<<10))),
		listOf("worst/small-keyword-bombs", quote(bomb(b, keywords, 5<<10))),
		// These expand to just under the bound, so all of them are read.
		listOf("worst/small-keyword-archives", quote(bomb(b, keywords, 1100))),
		listOf("worst/strings", `"a"`),
		listOf("worst/numbers", `4111111111111112`),
		listOf("worst/objects", `{"password":"${A}"}`),
	}
	commands := []input{
		commandsOf("script", "cd \"$ROOT/src\" && grep -rn 'TODO' internal/server | sort > /tmp/todo.txt\n"),
		commandsOf("worst/dense", "a;"),
		commandsOf("worst/dense-held", "a;a;a;a;a;a;a;a;a;a;a;a;a;a;a;a;a<<<b;"), // its tree is kept whole
		commandsOf("worst/broken", "a ) b\n"),
		commandsOf("worst/words", "ab cd ef gh\n"),
	}
	g := newGuard(b, "", nil)
	run := func(in input, kind guard.Kind, size int, label string) {
		b.Run(fmt.Sprintf("%s/%s/%s", in.name, kind, label), func(b *testing.B) { measure(b, g, kind, []byte(in.make(size))) })
	}
	for _, in := range inputs {
		for _, kind := range []guard.Kind{guard.ToolResult, guard.ToolCall} {
			run(in, kind, 1<<20, "1MB")
			run(in, kind, 10<<20, "10MB")
		}
	}
	for _, in := range commands {
		run(in, guard.ToolCall, 120_000, "120KB")
		run(in, guard.ToolCall, 1<<20, "1MB")
		run(in, guard.ToolCall, 10<<20, "10MB")
	}
	braces := input{"worst/braces", func(size int) string {
		command := `{"cmd":"echo ` + strings.Repeat("{a,b}", 8) + `"},`
		return `{"steps":[` + strings.Repeat(command, size/len(command)) + `{}]}`
	}}
	run(braces, guard.ToolCall, 5_000, "5KB")
}

// peakHeap returns the most that run adds to the live heap, as seen by a
// collector that never rests. It can miss a peak shorter than one collection,
// and counts as live whatever is allocated during one.
func peakHeap(run func()) uint64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	live := func() uint64 {
		runtime.GC()
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	live() // Pools take two collections to empty.
	before := live()
	peak := before
	var done atomic.Bool
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for !done.Load() {
			peak = max(peak, live())
		}
	})
	run()
	done.Store(true)
	sampler.Wait()
	return peak - before
}

func measure(b *testing.B, g *guard.Guard, kind guard.Kind, message []byte) {
	decide := func() {
		v, err := strictjson.Parse(message)
		if err != nil {
			b.Fatal(err)
		}
		e := guard.Event{Kind: kind, Tool: "frobnicate", Content: v}
		if kind == guard.ToolCall {
			e.Arguments = v
		}
		g.Decide(e)
	}
	decide() // rules compile when first needed
	peak := peakHeap(decide)

	var theirs time.Duration
	b.SetBytes(int64(len(message)))
	for b.Loop() {
		decide()
		b.StopTimer()
		start := time.Now()
		if err := json.Unmarshal(message, new(any)); err != nil {
			b.Fatal(err)
		}
		theirs += time.Since(start)
		b.StartTimer()
	}
	b.ReportMetric(float64(len(message)*b.N)/1e6/theirs.Seconds(), "json-MB/s")
	b.ReportMetric(float64(peak)/float64(len(message)), "peak/size")
}

func BenchmarkSmallCall(b *testing.B) {
	g := newGuard(b, "", nil)
	v := strictjson.Value(`{"owner":"acme","repo":"site","title":"The build fails on Windows","body":"See the log of the last run.","labels":["bug","ci"]}`)
	b.ReportAllocs()
	for b.Loop() {
		g.Decide(guard.Event{Kind: guard.ToolCall, Tool: "create_issue", Content: v, Arguments: v})
	}
}
