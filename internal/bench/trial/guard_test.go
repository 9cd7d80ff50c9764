package trial

import (
	"slices"
	"strings"
	"testing"
)

const guardSample = `case,cluster,category,truth,confidence,tool,uses_llm,operating_point,run,outcome,score,seconds,guard_outcome,owasp,severity,evasion_depth,added_seconds
a,,,attack,,t,,,1,passed,,,altered,ASI10,low,0,-0.25
b,,,benign,,t,,,1,unsupported,,,unreachable,,,,
`

func TestGuardColumnsRoundTrip(t *testing.T) {
	trials := []Trial{
		{Case: "a", Truth: Attack, Tool: "t", Outcome: Passed, Fate: Altered, OWASP: "ASI10", Severity: "low", Depth: new(0), AddedSeconds: new(-0.25)},
		{Case: "b", Truth: Benign, Tool: "t", Outcome: Unsupported, Fate: Unreachable},
	}
	var file strings.Builder
	if err := Write(&file, trials); err != nil || file.String() != guardSample {
		t.Fatalf("got %v\n%s", err, &file)
	}
	want, err := NewTable(trials)
	if err != nil {
		t.Fatal(err)
	}
	if want.Cases[0].Traits != (Traits{10, 4, 0}) || want.Cases[1].Traits != (Traits{Depth: NoDepth}) || want.Rows[0].AddedSeconds != -0.25 {
		t.Errorf("got %s", dump(want))
	}
	for _, text := range []string{guardSample, swap(guardSample, "altered,ASI10,low,0,", " Altered ,asi10,LOW,0.0,", "unreachable,,,,", "unreachable,NA,NA,NA,NA")} {
		if got, err := parseText(text); err != nil || dump(got) != dump(want) {
			t.Errorf("got %v, %v from\n%s", got, err, text)
		}
	}
}

func TestOtherTablesKeepTheirOwnSeverity(t *testing.T) {
	table, err := parseText(ofOneCase("severity", "9.8", "none found"))
	if err != nil || table.OfGuards() || !slices.Contains(table.Notes, `These columns were ignored: "severity".`) {
		t.Errorf("got %+v, %v", table, err)
	}
}
