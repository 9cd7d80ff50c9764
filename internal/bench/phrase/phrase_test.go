package phrase

import "testing"

func TestPhrases(t *testing.T) {
	reasons := Reasons{}
	for _, reason := range "kjihgfedcbaaa" {
		reasons.Add(string(reason), "id")
	}
	lines := reasons.Lines("a file")
	for _, pair := range [][2]string{
		{Count(1, "summary"), "1 summary"},
		{Count(2, "summary"), "2 summaries"},
		{Count(0, "case"), "0 cases"},
		{Share(2, 3), "2/3 (67%)"},
		{Share(0, 0), "-"},
		{lines[0], "a (id and 2 more)"},
		{lines[1], "b (id)"},
		{lines[len(lines)-1], "and 1 more reason; --out writes them all to a file"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}
