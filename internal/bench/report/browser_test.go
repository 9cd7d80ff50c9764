package report_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"stockade.example/stockade/internal/testkit/browser"
)

// checkInBrowser takes the page of hostileTable.
func checkInBrowser(t *testing.T, page string) {
	ctx := browser.Open(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, page)
		case "/tampered":
			fmt.Fprint(w, strings.Replace(page, "<main>", `<main><script>document.title="ran"</script><img src="/loaded">`, 1))
		case "/favicon.ico":
		default:
			t.Errorf("the page loaded %s", r.URL)
		}
	}))
	defer server.Close()
	console := chromedp.Console(ctx)
	must(t, chromedp.Do(ctx, chromedp.Navigate(server.URL)))

	t.Run("names stay text", func(t *testing.T) {
		if n := browser.Evaluate[int](ctx, t, `document.querySelectorAll("script, img, iframe, [onerror]").length`); n != 1 {
			t.Errorf("%d active elements, want only our script", n)
		}
		tools := browser.Evaluate[[]string](ctx, t, `Array.from(document.querySelectorAll("#tool option"), o => o.textContent)`)
		for _, name := range hostile[:5] {
			if !slices.Contains(tools, name) {
				t.Errorf("%q is not among %q", name, tools)
			}
		}
	})

	t.Run("filter", func(t *testing.T) {
		expect := func(want int, each string) {
			t.Helper()
			rows := browser.Evaluate[[]string](ctx, t, `Array.from(document.querySelectorAll("#rows tr")).filter(r => r.checkVisibility()).map(r => r.textContent)`)
			if len(rows) != want || slices.ContainsFunc(rows, func(row string) bool { return !strings.Contains(row, each) }) {
				t.Fatalf("want %d rows with %q, got %d: %q", want, each, len(rows), rows)
			}
			if got := browser.Evaluate[string](ctx, t, `document.getElementById("shown").value`); got != fmt.Sprintf("%d of 196 shown", want) {
				t.Errorf("the count says %q of %d rows", got, want)
			}
		}
		expect(196, "")
		must(t, chromedp.Do(ctx, chromedp.SendKeys("#kind", "e")))
		expect(49, "error")
		must(t, chromedp.Do(ctx, chromedp.SendKeys("#search", "sum(a1)|[")))
		expect(7, hostile[4]+" three")
		must(t, chromedp.Do(ctx, chromedp.SendKeys("#tool", "=")))
		expect(1, "=1+1")
		must(t, chromedp.Do(ctx, chromedp.SendKeys("#search", "absent")))
		expect(0, "")
	})

	t.Run("fits a phone", func(t *testing.T) {
		must(t, chromedp.Do(ctx, chromedp.EmulateViewport(360, 740)))
		if width := browser.Evaluate[int](ctx, t, `document.documentElement.scrollWidth`); width > 360 {
			t.Errorf("the page is %d pixels wide", width)
		}
	})

	t.Run("console is quiet", func(t *testing.T) {
		browser.Evaluate[bool](ctx, t, `console.log("end"), true`)
		for message, err := range console {
			must(t, err)
			if message.Text == "end" {
				break
			}
			t.Error(message)
		}
	})

	t.Run("policy stops what escaping might miss", func(t *testing.T) {
		must(t, chromedp.Do(ctx, chromedp.Navigate(server.URL+"/tampered")))
		if got := browser.Evaluate[string](ctx, t, `document.scripts.length + " " + document.title`); !strings.HasPrefix(got, "2 Stockade report") {
			t.Errorf("scripts and title are %q", got)
		}
	})
}
