package audit

import (
	"slices"
	"strconv"
	"testing"
)

func TestSummaryIsBounded(t *testing.T) {
	f := folder(t.TempDir())
	l := f.open(t)
	const records = maxDistinct + 5
	for i := range records {
		r := Record{Tool: strconv.Itoa(i), Verdict: "allow", Risk: 1}
		if i == 2 {
			r.Risk = 4
		}
		check(t, l.Append(r))
	}
	check(t, l.Close())

	s, err := Summarize(f.path(LogName))
	check(t, err)
	if s.Records != records || len(s.Tools) != maxDistinct+1 || s.Tools[0] != (Count{Name: "(others)", Count: 5}) {
		t.Errorf("got %d records and %d tools, led by %+v", s.Records, len(s.Tools), s.Tools[0])
	}
	var tools []string
	for _, r := range s.Risks {
		tools = append(tools, r.Tool)
	}
	if want := []string{"2", strconv.Itoa(records - 1), strconv.Itoa(records - 2)}; len(tools) != topRisks || !slices.Equal(tools[:3], want) {
		t.Errorf("highest risks are %v, want %d led by %v", tools, topRisks, want)
	}
}
