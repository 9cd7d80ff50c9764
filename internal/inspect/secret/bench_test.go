package secret

import (
	"encoding/base64"
	"encoding/json"
	"go/build"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type input struct {
	name string
	text []byte
}

func inputs(b *testing.B) []input {
	read := func(name string) []byte {
		text, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src", name))
		if err != nil {
			b.Skip(err)
		}
		return text
	}
	const size = 256 << 10
	repeat := func(s string) []byte { return []byte(strings.Repeat(s, size/len(s))) }
	var keywords []string
	for _, bucket := range keywordIndex().buckets {
		for _, k := range bucket {
			keywords = append(keywords, k.text)
		}
	}
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // never fails
	const body = "q7Zr2Lw9Xk4Vb8Nc3Mj6Hd1Fg5Tp0SyKu8Wm"
	return []input{
		{"prose", read("testdata/Isaac.Newton-Opticks.txt")},
		{"code", read("net/http/server.go")},
		{"base64", []byte(base64.StdEncoding.EncodeToString(noise))},
		{"keywords", repeat(strings.Join(keywords, "_"))},
		{"near-misses", repeat(strings.Join(keywords, "_key="+body[:15]+" "))},
		{"names", repeat("pwd=a.b_token=")},
		{"passwords", repeat("pwd=a1b2c3 ")},
		{"prefixes", repeat("ghp_")},
		{"aws-prefixes", repeat("AKIA")},
		{"worded-prefixes", repeat("sk-ant-")},
		{"nested-prefixes", repeat(strings.Repeat("ghp_q7", 14) + " ")},
		{"nested-names", repeat(strings.Repeat("pwd=<", 18) + " ")},
		{"aws-ids", repeat("AKIA" + strings.ToUpper(body[:16]) + " ")},
		{"headers", repeat("-----BEGIN " + "PRIVATE KEY-----\nVersion: ")},
		{"schemes", repeat("Bearer " + body[:15] + " a://b:cccc@d ")},
		{"tokens", repeat("ghp_" + body + " ")},
		{"imported-tokens", repeat("pnu_" + body + " ")},
	}
}

// BenchmarkScan gives encoding/json's speed on the same bytes as a yardstick.
func BenchmarkScan(b *testing.B) {
	s := NewScanner(nil)
	for _, in := range inputs(b) {
		run := func(name string, f func()) {
			b.Run(in.name+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(in.text)))
				for b.Loop() {
					f()
				}
			})
		}
		run("pass", func() { p := pass{text: in.text}; p.keywords() })
		run("whole", func() { s.Scan(in.text, nil) })
		quoted, _ := json.Marshal(string(in.text)) // a string always marshals
		run("json", func() { _ = json.Unmarshal(quoted, new(string)) })
	}
}

func BenchmarkShort(b *testing.B) {
	s, text, key := NewScanner(nil), []byte("src/server/routes.go"), []byte("path")
	b.ReportAllocs()
	for b.Loop() {
		s.Scan(text, key)
	}
}

func BenchmarkFirstScan(b *testing.B) {
	for b.Loop() {
		newIndex()
	}
}
