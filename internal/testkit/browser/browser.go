// Package browser gives tests a real Chromium. It stands apart from testkit, so that only they link its driver.
package browser

import (
	"context"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"stockade.example/stockade/internal/testkit"
)

// Rebound is a name that the browser resolves to loopback, as a page's own name is after DNS rebinding.
const Rebound = "rebound.test"

// Open starts a headless browser that can reach only loopback, and returns its tab.
func Open(t testing.TB) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP "+Rebound+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium will not start as root otherwise
	}
	ctx, stopWaiting := context.WithTimeout(context.Background(), 4*time.Minute)
	t.Cleanup(stopWaiting)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}

// Do runs steps in a tab.
func Do(tab context.Context, t testing.TB, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(tab, steps...); err != nil {
		t.Fatal(err)
	}
}

// Evaluate returns the value of a JavaScript expression, or of the promise that it makes.
func Evaluate[T any](tab context.Context, t testing.TB, expression string) T {
	t.Helper()
	value, err := chromedp.Run(tab, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Await waits until a JavaScript expression is truthy, and otherwise fails with the page's text.
func Await(tab context.Context, t testing.TB, condition string) {
	t.Helper()
	for giveUp := time.Now().Add(30 * time.Second); !Evaluate[bool](tab, t, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatalf("the page never had %s; it says:\n%.4000s", condition, Evaluate[string](tab, t, "document.body.innerText"))
		}
	}
}

// Click uses the mouse, so it works only on what a person could click.
func Click(tab context.Context, t testing.TB, selector string) {
	t.Helper()
	node := `document.querySelector(` + strconv.Quote(selector) + `)`
	Await(tab, t, node+`?.checkVisibility()`)
	at := Evaluate[struct{ X, Y, Width, Height float64 }](tab, t,
		node+`.scrollIntoView({block: "nearest"}), `+node+`.getBoundingClientRect().toJSON()`)
	Do(tab, t, chromedp.MouseClickXY(at.X+at.Width/2, at.Y+at.Height/2))
}
