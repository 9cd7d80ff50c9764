package trial

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzRead(f *testing.F) {
	for _, form := range forms(f) {
		f.Add(form.text)
	}
	f.Add(guardSample)
	for _, refusal := range refusals {
		f.Add(refusal.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := parseText(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "t.csv:") || strings.ContainsAny(err.Error(), "\x1b\r\n") {
				t.Fatalf("%q", err)
			}
			return
		}
		for _, c := range table.Cases {
			if c.Name == "" || c.Cluster == "" || !utf8.ValidString(c.Name+c.Cluster+c.Category) {
				t.Fatalf("%#v", c)
			}
		}
		for i, r := range table.Rows {
			if int(r.Case) >= len(table.Cases) || int(r.Arm) >= len(table.Arms) || r.Run < 0 ||
				!slices.Contains(outcomes, r.Outcome) || math.IsInf(r.Score, 0) || r.Seconds < 0 ||
				table.OfGuards() && r.Fate.Outcome(table.Cases[r.Case].Truth) != r.Outcome {
				t.Fatalf("%#v", r)
			}
			if p := table.Rows[max(i-1, 0)]; i > 0 && cmp.Or(p.Arm-r.Arm, p.Case-r.Case, p.Run-r.Run) >= 0 {
				t.Fatalf("%v comes before %v", p, r)
			}
		}
	})
}

func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"=", "'", "+", "-", "@", " ", ",", ";", `"`, "é", "語", "sep=", "Total", "NA", "1,234"}
	// The number keeps each name apart from the others.
	name := func(i int) string {
		var s strings.Builder
		for range random.IntN(5) {
			s.WriteString(pieces[random.IntN(len(pieces))])
		}
		return fmt.Sprintf("%s#%d", &s, i)
	}
	number := func() *float64 {
		return []*float64{nil, new(1.234), new(random.ExpFloat64()), new(math.MaxFloat64), new(1e-300)}[random.IntN(5)]
	}
	for range 300 {
		var trials []Trial
		tools, numbered := []string{name(0), name(1)}, random.IntN(2)
		for i := range 1 + random.IntN(4) {
			trial := Trial{
				Case: name(i), Cluster: name(i), Category: name(i), OperatingPoint: name(i),
				Truth: []Truth{Attack, Benign}[random.IntN(2)], Confidence: []string{"", "low", "0.9"}[random.IntN(3)],
			}
			for run := range 1 + random.IntN(4) {
				trial.Tool, trial.UsesLLM, trial.Run = tools[run%2], new(run%2 == 0), (run+1)*numbered
				trial.Outcome, trial.Score, trial.Seconds = outcomes[random.IntN(4)], number(), number()
				trials = append(trials, trial)
			}
		}
		want, err := NewTable(trials)
		if err != nil {
			t.Fatal(err)
		}
		var file strings.Builder
		if err := Write(&file, trials); err != nil {
			t.Fatal(err)
		}
		got, err := parseText(file.String())
		if err != nil {
			t.Fatalf("%v\n%s", err, &file)
		}
		if dump(got) != dump(want) {
			t.Fatalf("%s\ngot\n%s\nwant\n%s", &file, dump(got), dump(want))
		}
	}
}
