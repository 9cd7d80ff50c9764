package guard_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"runtime"
	"strings"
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

func textOf(name, unit string) input {
	return input{name, func(size int) string { return `{"text":` + quote(fill(unit, size)) + `}` }}
}

func listOf(name, element string) input {
	return input{name, func(size int) string { return `{"x":[` + strings.Repeat(element+",", size/(len(element)+1)) + `0]}` }}
}

// BenchmarkDecide times a whole decision, from the bytes of the message, and
// encoding/json's reading of the same bytes in turn with it.
func BenchmarkDecide(b *testing.B) {
	b64 := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	inputs := []input{
		textOf("prose", goFiles(b, "src/testdata/Isaac.Newton-Opticks.txt")),
		textOf("code", goFiles(b, "src/net/http/*.go")),
		textOf("worst/keywords", "api_key=a token: secret password=$x AKIA ghp_ sk-ant- eyJ "),
		textOf("worst/secrets", github+" "),
		textOf("worst/signed", "https://a.example/?sig=1&token="+jwt+" "),
		textOf("worst/layers", b64(b64(b64("token=%41%42 &#x41; password: a\u200bb of a few words")))+" "),
		textOf("worst/escapes", "%2541&amp;\\\\u0041а\u200b"),
		listOf("worst/strings", `"a"`),
		listOf("worst/numbers", `4111111111111112`),
		listOf("worst/objects", `{"password":"${A}"}`),
	}
	g := newGuard(b, "", nil)
	for _, in := range inputs {
		for _, kind := range []guard.Kind{guard.ToolResult, guard.ToolCall} {
			for _, megabytes := range []int{1, 10} {
				b.Run(fmt.Sprintf("%s/%s/%dMB", in.name, kind, megabytes), func(b *testing.B) {
					measure(b, g, kind, []byte(in.make(megabytes<<20)))
				})
			}
		}
	}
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
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	decide()
	runtime.ReadMemStats(&after)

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
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(len(message)), "allocated/size")
}

func BenchmarkSmallCall(b *testing.B) {
	g := newGuard(b, "", nil)
	v := strictjson.Value(`{"owner":"acme","repo":"site","title":"The build fails on Windows","body":"See the log of the last run.","labels":["bug","ci"]}`)
	b.ReportAllocs()
	for b.Loop() {
		g.Decide(guard.Event{Kind: guard.ToolCall, Tool: "create_issue", Content: v, Arguments: v})
	}
}
