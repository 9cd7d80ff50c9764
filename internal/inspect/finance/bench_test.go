package finance

import (
	"encoding/hex"
	"encoding/json"
	"go/build"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// hostileUnits returns texts that, repeated, keep each check as busy as it can be.
func hostileUnits() map[string]string {
	g := newGenerator()
	const shortWords = "act fox add zoo age way air use all toy any six arm run art "
	return map[string]string{
		"digits":      "4 ",
		"groups":      "4000 ",
		"luhn-groups": "4242 4242 4242 4259 4242 4242,",
		"cards":       "a b c " + g.card("4", 13) + " ",
		"ibans":       "RU12 ",
		"base58":      "r" + strings.Repeat("2", 25) + " ",
		"ethereum":    g.ethereum() + " ",
		"hex":         hex.EncodeToString(g.bytes(32)) + " ",
		"words":       shortWords,
		"phrases":     shortWords + "\nfit bag cat. ",
		"lines":       shortWords + "fit bag cat\n",
	}
}

func BenchmarkScan(b *testing.B) {
	texts := map[string]string{"short": "src/main/app_v2.json"}
	for name, unit := range hostileUnits() {
		texts["hostile-"+name] = strings.Repeat(unit, 1<<16/len(unit))
	}
	for name, file := range map[string]string{"prose": "testdata/Isaac.Newton-Opticks.txt", "code": "net/http/server.go"} {
		text, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src", file))
		if err != nil {
			b.Skip(err)
		}
		texts[name] = string(text)
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text := []byte(texts[name])
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Scan(text, nil)
			}
		})
	}
	b.Run("json.Valid", func(b *testing.B) {
		quoted, err := json.Marshal(texts["code"])
		if err != nil {
			b.Fatal(err)
		}
		b.SetBytes(int64(len(quoted)))
		for b.Loop() {
			json.Valid(quoted)
		}
	})
}
