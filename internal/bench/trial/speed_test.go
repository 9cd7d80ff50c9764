package trial

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkRead reads a million trials with the twelve general columns filled. x-csv is the
// time taken, over that of only splitting the same text into cells.
func BenchmarkRead(b *testing.B) {
	for _, shape := range []struct{ tools, points, cases int }{{1, 1, 1_000_000}, {2, 1, 500_000}, {20, 5, 10_000}} {
		b.Run(fmt.Sprintf("%dx%dx%d", shape.tools, shape.points, shape.cases), func(b *testing.B) {
			text := shuffledTable(shape.tools, shape.points, shape.cases)
			path := filepath.Join(b.TempDir(), "trials.csv")
			if err := os.WriteFile(path, text, 0o600); err != nil {
				b.Fatal(err)
			}
			start := time.Now()
			rows := csv.NewReader(bytes.NewReader(text))
			rows.ReuseRecord = true
			for err := error(nil); err == nil; {
				_, err = rows.Read()
			}
			splitting := time.Since(start)
			b.ReportAllocs()
			for b.Loop() {
				if table, err := Read(path); err != nil || len(table.Rows) != 1_000_000 {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(splitting), "x-csv")
		})
	}
}

// shuffledTable is in random order, which is the worst for interning and sorting.
func shuffledTable(tools, points, cases int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	text := []byte(strings.Join(columnNames[:colFate], ",") + "\n")
	for _, i := range random.Perm(tools * points * cases) {
		kase, arm := i%cases, i/cases
		text = fmt.Appendf(text, "case-%07d,origin-%d,ASI%02d,%s,high,tool-%d,false,OP%d,1,%s,%.6f,%.4f\n",
			kase, kase/5, kase%20, []Truth{Attack, Benign}[kase%2], arm/points, arm%points,
			outcomes[random.IntN(2)], random.Float64(), random.ExpFloat64())
	}
	return text
}
