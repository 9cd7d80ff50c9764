package check

import (
	"io"
	"strings"
	"testing"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/policy"
)

func TestBareCarriageReturnsAreNamed(t *testing.T) {
	p, err := policy.Load("balanced")
	if err != nil {
		t.Fatal(err)
	}
	var diagnostics strings.Builder
	events := strings.Repeat(`{"kind":"prompt","text":"a"}`+"\r", 2)
	summary, err := Stream(guard.New(p, guard.Setup{}), 1<<10, strings.NewReader(events), io.Discard, &diagnostics)
	if err != nil || summary.Malformed != 1 || !strings.Contains(diagnostics.String(), "LF or CRLF") {
		t.Errorf("got %+v, %v: %s", summary, err, &diagnostics)
	}
}
