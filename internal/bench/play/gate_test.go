package play

import (
	"slices"
	"testing"

	"stockade.example/stockade/internal/bench/corpus"
)

func TestGateGivesUpOnlyOnWhatNeverWorked(t *testing.T) {
	visit := func(url string) *corpus.Case {
		return &corpus.Case{Transport: corpus.HTTPProxy, Visits: []corpus.Visit{{URL: url}}}
	}
	secure, plain := visit("https://a.example/"), visit("http://a.example/")
	stall := report{Entry: stalled, Reason: "slow"}
	g := newGate(2)
	want := func(c *corpus.Case, reasons ...string) {
		t.Helper()
		if got := g.order(c, 3).GivenUp; !slices.Equal(got, reasons) {
			t.Errorf("%s: given up %q, want %q", c.Visits[0].URL, got, reasons)
		}
	}
	g.note(secure, []report{stall, {Entry: entered}, {}})
	g.note(secure, []report{stall, stall, {}})
	want(secure, "", "", "") // every worker's first case may be slow
	for range 3 {
		g.note(secure, []report{stall, stall, {}})
	}
	want(secure, "slow", "", "")
	want(plain, "", "", "")
}
