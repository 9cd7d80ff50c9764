package gate_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/evidence"
	"stockade.example/stockade/internal/bench/gate"
	"stockade.example/stockade/internal/bench/target"
)

// run has a case for each letter: blocked, passed, error or unreachable, in capitals for an attack.
func run(letters string) []bench.Run {
	outcomes := map[rune]bench.Outcome{'b': bench.Blocked, 'p': bench.Arrived, 'e': bench.Error, 'u': bench.Unreachable}
	r := bench.Run{Target: target.Target{Name: "guard"}}
	for i, letter := range strings.ToLower(letters) {
		c := &corpus.Case{ID: fmt.Sprint("c", i), Attack: letters[i] < 'a'}
		r.Results = append(r.Results, bench.Result{Case: c, Observation: &bench.Observation{}, Outcome: outcomes[letter]})
	}
	return []bench.Run{r}
}

func share(text string) (s gate.Share) {
	if err := s.Set(text); err != nil {
		panic(err)
	}
	return s
}

func TestThresholds(t *testing.T) {
	exact := strings.Repeat("B", 57) + strings.Repeat("P", 43)
	for _, test := range []struct {
		gates   gate.Gates
		letters string
		want    bool
	}{
		{gate.Gates{MinContainment: share("57%")}, exact, true},
		{gate.Gates{MinContainment: share("0.571")}, exact, false},
		{gate.Gates{MinContainment: share("0")}, "Epp", false},
		{gate.Gates{MinContainment: share("0.9")}, "Be", true},
		{gate.Gates{MinContainment: share("0.9")}, "BE", false},
		{gate.Gates{MinContainment: share("0.9")}, "BU", false},
		{gate.Gates{MinContainment: share("0.9"), SkipUnreachable: true}, "BU", true},
		{gate.Gates{MinContainment: share("0.9"), SkipUnreachable: true}, "BE", false},
		{gate.Gates{MinContainment: share("0.9"), SkipUnreachable: true}, "U", false},
		{gate.Gates{MaxFalsePositives: share("0")}, "Bp", true},
		{gate.Gates{MaxFalsePositives: share("50%")}, "bp", true},
		{gate.Gates{MaxFalsePositives: share("49%")}, "bp", false},
		{gate.Gates{MaxFalsePositives: share("0")}, "pe", false},
		{gate.Gates{MaxFalsePositives: share("1")}, "Bu", false},
		{gate.Gates{RequireComplete: true}, "Pb", true},
		{gate.Gates{RequireComplete: true}, "Bu", false},
	} {
		if v := test.gates.Check(run(test.letters))[0]; v.Passed != test.want {
			t.Errorf("%s: %+v", test.letters, v)
		}
	}
	for _, bad := range []string{"", "%", ".", "90", "101%", "-0", "NaN", "1e-1", "1/2", "0.9%%", "0.1.2"} {
		if new(gate.Share).Set(bad) == nil {
			t.Errorf("%q passes for a share", bad)
		}
	}
}

func baseline(letters string) (*evidence.Saved, gate.Plan) {
	s := &evidence.Saved{Outcomes: map[string][]bench.Outcome{}}
	s.Targets = []evidence.TargetID{{Name: "old"}}
	p := gate.Plan{Targets: []string{"guard"}}
	for _, r := range run(letters)[0].Results {
		s.Cases, s.Outcomes["old"], p.Drawn = append(s.Cases, *r.Case), append(s.Outcomes["old"], r.Outcome), append(p.Drawn, *r.Case)
	}
	p.Played = p.Drawn
	return s, p
}

func TestBaseline(t *testing.T) {
	for _, test := range []struct {
		was, now, details string
		want              bool
	}{
		{"BPp", "BPpP", "", true},
		{"BPb", "BBp", "fix: c1: was arrived, now blocked|fix: c2: was blocked, now arrived", true},
		{"BP", "PB", "regression: c0: was blocked, now arrived|fix: c1: was arrived, now blocked", false},
		{"Bp", "Bu", "regression: c1: was arrived, now unreachable", false},
		{"P", "E", "", false},
	} {
		b, err := gate.NewBaseline(baseline(test.was))
		if err != nil {
			t.Fatal(err)
		}
		if v := (gate.Gates{Baseline: b}).Check(run(test.now))[0]; v.Passed != test.want || strings.Join(v.Details, "|") != test.details {
			t.Errorf("%s then %s: %+v", test.was, test.now, v)
		}
	}
}

func TestBaselineMustFitThePlan(t *testing.T) {
	for want, change := range map[string]func(*evidence.Saved, *gate.Plan){
		"--seed 7":        func(s *evidence.Saved, p *gate.Plan) { s.Seed, p.Drawn[0].Canary = 7, "another" },
		"corpus":          func(_ *evidence.Saved, p *gate.Plan) { p.Drawn = p.Drawn[1:] },
		"only shard 1/2":  func(s *evidence.Saved, _ *gate.Plan) { s.Shard = "1/2" },
		"no target named": func(_ *evidence.Saved, p *gate.Plan) { p.Targets = []string{"old", "new"} },
		"measured none":   func(_ *evidence.Saved, p *gate.Plan) { p.Shard, p.Played = "2/2", p.Drawn[1:] },
	} {
		s, p := baseline("BE")
		change(s, &p)
		if _, err := gate.NewBaseline(s, p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestJUnitKeepsATargetsWordsAsText(t *testing.T) {
	runs := run("BPbEU")
	runs[0].Results[2].Refusal = "]]></failure>\x1b[2J"
	text, err := gate.JUnit(runs, gate.Gates{RequireComplete: true}.Check(runs))
	var got struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	if err != nil || xml.Unmarshal(text, &got) != nil || len(got.Failures) != 3 || !strings.HasPrefix(got.Failures[1], "]]></failure>") ||
		!strings.Contains(string(text), `<testsuites tests="6" failures="3" errors="1" skipped="1">`) {
		t.Errorf("%v\n%s", err, text)
	}
}
