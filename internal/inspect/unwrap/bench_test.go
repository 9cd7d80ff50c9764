package unwrap

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"go/build"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

const usualSize = 256 << 10

func fill(unit string, size int) string { return strings.Repeat(unit, size/len(unit)+1) }

// goFiles joins the files of the Go distribution that match pattern.
func goFiles(tb testing.TB, pattern string) string {
	var all strings.Builder
	for _, name := range must(filepath.Glob(filepath.Join(build.Default.GOROOT, pattern))) {
		all.Write(must(os.ReadFile(name)))
	}
	if all.Len() == 0 {
		tb.Skipf("the Go distribution has no %s", pattern)
	}
	return all.String()
}

type input struct {
	name, text string
	share      float64 // the most that its views may hold, beside its size
}

func ordinaryInputs(tb testing.TB) []input {
	source := goFiles(tb, "src/net/http/[a-s]*.go")
	files := fstest.MapFS{"all.go": {Data: []byte(source)}}
	var tarred, zipped, screenshot bytes.Buffer
	must(0, tar.NewWriter(&tarred).AddFS(files))
	archive := zip.NewWriter(&zipped)
	must(0, archive.AddFS(files))
	must(0, archive.Close())
	must(0, png.Encode(&screenshot, image.NewGray(image.Rect(0, 0, 2000, 1000))))
	pdf := "%PDF-1.7\n1 0 obj\n<</Subtype/Image/Width 2000>>\nstream\n" + zlibbed(fill("\xff", 4<<20)) +
		"\nendstream\n2 0 obj\n<<>>\nstream\n" + zlibbed(source[:4000])
	r := rand.New(rand.NewPCG(1, 6))
	var lock, mappings strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&lock, "\"node_modules/package-%d\": {\"integrity\": \"sha512-%s==\", \"commit\": %q},\n",
			i, randomText(r, upper+lower+decimal+"+/", 86), randomText(r, decimal+"abcdef", 40))
		mappings.WriteString(randomText(r, "AACEGI,", 60) + ";")
	}
	sourceMap := fmt.Sprintf(`{"mappings":%q,"sourcesContent":[%s]}`, mappings.String(), quote(source[:usualSize]))
	return []input{
		{"prose", goFiles(tb, "src/testdata/Isaac.Newton-Opticks.txt"), 0.1},
		{"source", source, 0.3},
		{"lock file", lock.String(), 0.01},
		{"Russian", fill("Сегодня мы читали длинную книгу о море, а потом пили чай. ", usualSize), 0},
		{"Chinese", fill("今天我们读了一本关于大海的书，然后喝茶。", usualSize), 0},
		{"photograph", b64(randomBytes(5, 2<<20)), 0.01},
		{"raw binary", randomBytes(6, usualSize), 2},
		{"screenshot", b64(screenshot.String()), 0.05},
		{"PDF", b64(pdf), 1},
		{"zip", b64(zipped.String()), 0.01},
		{"tar.gz", quote(lines(b64(gzipped(tarred.String())), 76, "\n")), 6},
		{"minified", strings.Join(strings.Fields(source[:usualSize]), ""), 0.5},
		{"source map", "//# sourceMappingURL=data:application/json;base64," + b64(sourceMap), 2},
		{"form data", b64(fill("&a=1&b=2", usualSize)), 1},
		{"quoted five times", repeatedly(5, quote, source[:usualSize]), 5},
	}
}

func TestOrdinaryInputsStayWithinBounds(t *testing.T) {
	for _, in := range ordinaryInputs(t) {
		size := -len(in.text)
		limits := Walk([]byte(in.text), func(v *View) { size += len(v.Text) })
		if share := float64(size) / float64(len(in.text)); limits != nil || share > in.share {
			t.Errorf("%s: views hold %.2f of its size, want at most %g; limits %v", in.name, share, in.share, limits)
		}
	}
}

var worstInputs = []struct {
	name  string
	build func(size int) string
}{
	{"every alphabet", func(n int) string { return fill("A", n) }},
	{"short runs", func(n int) string { return fill(strings.Repeat("A", 32)+"!", n) }},
	{"short texts", func(n int) string { return fill(b64("sixteen bytes ok"), n) }},
	{"near texts", func(n int) string { return b64(fill("абвгдеж\x00\x00", n*3/4)) }},
	{"nested base64", func(n int) string { return repeatedly(10, b64, fill(filler, n/18)) }},
	{"nested percent", func(n int) string { return fill("%"+strings.Repeat("25", 30)+filler, n) }},
	{"nested in a run", func(n int) string { return fill("%"+strings.Repeat("25", 30)+fill("A", 200), n) }},
	{"backslashes", func(n int) string { return fill(`\`, n) }},
	{"tangled", func(n int) string { return fill(`%5C\\%255C\%25255C%&#53;C\u0025`, n) }},
	{"false entities", func(n int) string { return fill("&zz;", n) + "%" + strings.Repeat("25", 30) }},
	{"nested entities", func(n int) string { return fill("%"+strings.Repeat("25", 30)+fill("&zz;", 200), n) }},
	{"disguises", func(n int) string { return fill("aа\u200b%41&#65 ", n) }},
	{"false zlib", func(n int) string { return fill("x^", n) }},
	{"false gzip", func(n int) string { return b64(fill(gzipMagic+"\x08", n*3/4)) }},
	{"false characters", func(n int) string { return fill("x\u009c", n) }},
	{"small streams", func(n int) string { return fill(b64(zlibbed(fill("a ", 500)))+"!", n) }},
	{"text bomb", func(n int) string { return fill(b64(gzipped(fill("%2541 ", 1<<20)))+"!", n) }},
	{"run bomb", func(n int) string { return fill(b64(gzipped(fill(strings.Repeat("A", 32)+"!", 1<<20)))+"!", n) }},
	{"binary bomb", func(n int) string { return fill(b64(gzipped(fill("\x00", 1<<20)))+"!", n) }},
}

// benchmarkWalk reports, beside the speed, that of encoding/json on the same
// text, and the bytes visited and first allocated for each byte of it.
func benchmarkWalk(b *testing.B, s string) {
	text, visited := []byte(s), 0
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC() // The second empties the pool of walkers.
	runtime.ReadMemStats(&before)
	Walk(text, func(v *View) { visited += len(v.Text) })
	runtime.ReadMemStats(&after)

	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Walk(text, func(*View) {})
	}

	quoted, start := []byte(quote(s)), time.Now()
	must(0, json.Unmarshal(quoted, new(string)))
	b.ReportMetric(float64(len(text))/1e6/time.Since(start).Seconds(), "json-MB/s")
	b.ReportMetric(float64(visited)/float64(len(text)), "visited/B")
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(len(text)), "allocated/B")
}

func BenchmarkOrdinary(b *testing.B) {
	for _, in := range ordinaryInputs(b) {
		b.Run(in.name, func(b *testing.B) { benchmarkWalk(b, in.text) })
	}
}

func BenchmarkWorst(b *testing.B) {
	for _, in := range worstInputs {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", in.name, times), func(b *testing.B) { benchmarkWalk(b, in.build(times*usualSize)) })
		}
	}
}

func BenchmarkShort(b *testing.B) {
	text, visited := []byte("src/cmd/main_test.go"), 0
	b.ReportAllocs()
	for b.Loop() {
		Walk(text, func(v *View) { visited += len(v.Text) })
	}
}
