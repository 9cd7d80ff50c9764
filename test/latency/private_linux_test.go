package latency

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// These are only names: the server reads no file and fetches no page.
const (
	privateFolder = "/work/shop/private"
	site          = "https://docs.example.org/pages/"
)

const privatePolicy = `version: 1
default: allow
flows:
  private: [{under: [` + privateFolder + `]}]
`

// openLabelled starts Stockade with a policy that labels a folder private, and has some more lines.
func openLabelled(b *testing.B, more string) *route {
	policy := filepath.Join(b.TempDir(), "policy.yaml")
	must(b, os.WriteFile(policy, []byte(privatePolicy+more), 0o600))
	return open(b, "stockade", testkit.Binary(b), "mcp", "--policy", policy, "--")
}

func (r *route) state() string { return filepath.Join(r.home, ".local", "state", "stockade") }

// openAfterReads returns routes whose sessions have read 100 KB of private
// content and a credential file.
func openAfterReads(b *testing.B, book string) []*route {
	routes := openRoutes(b, openLabelled(b, ""))
	for _, r := range routes {
		// After the credential file, a new destination would need review.
		r.call(b, book, "fetch", page{Bytes: 200, URL: site})
		private := page{Bytes: 10_000}
		for i := range 10 {
			private.Number, private.Path = r.pages+1, fmt.Sprintf("%s/%d.txt", privateFolder, i)
			r.call(b, book, "read_text_file", private)
		}
		r.try(b, "read_text_file", &page{Path: "/work/shop/.env"})
		if r.name == "stockade" {
			r.expectRemembered(b, private.text(book)[:500])
		}
	}
	return routes
}

// expectRemembered shows that the guard is really looking text up.
func (r *route) expectRemembered(b *testing.B, text string) {
	got, _ := r.try(b, "http_post", &page{Bytes: 20, URL: site, Body: text})
	if !got.IsError || !strings.Contains(got.Content[0].Text, "flow.") {
		b.Fatalf("private content was not stopped by a flow rule: %.300v", got)
	}
}
