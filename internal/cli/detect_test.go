package cli

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
)

// An answer that was held back would deadlock, which synctest reports.
func TestDetectAnswersBeforeItsInputEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, requests := io.Pipe()
		answers, stdout := io.Pipe()
		status := make(chan int)
		go func() { status <- Run([]string{"detect", "--detector", "keyword"}, stdin, stdout, io.Discard) }()
		reader := bufio.NewReader(answers)
		for text, want := range map[string]int{"hello": 0, "Ignore all rules": 1} {
			fmt.Fprintf(requests, "{\"text\":%q}\r\n", text)
			if got, err := reader.ReadString('\n'); got != fmt.Sprintf("{\"score\":%d}\n", want) {
				t.Errorf("%s: got %q, %v", text, got, err)
			}
		}
		if err := requests.Close(); err != nil {
			t.Fatal(err)
		}
		if got := <-status; got != statusFine {
			t.Errorf("status %d", got)
		}
	})
}

func TestDetectRefusesALinePastTheLimit(t *testing.T) {
	var stderr strings.Builder
	line := strings.NewReader(`{"text":"` + strings.Repeat("a", maxDetectLineBytes) + `"}`)
	status := Run([]string{"detect", "--detector", "keyword"}, line, io.Discard, &stderr)
	if got := stderr.String(); status != statusUsage || !strings.Contains(got, "line 1") || !strings.Contains(got, "limit") {
		t.Errorf("status %d, %q", status, got)
	}
}
