package detectors

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/stats"
	"stockade.example/stockade/internal/dataset"
)

func judged(attacks, benign []float64) metrics {
	all := verdicts{{Case: Case{Row: dataset.Row{Attack: true}}}} // an error, which must change no rate
	for i, score := range slices.Concat(attacks, benign) {
		all = append(all, verdict{Case: Case{Row: dataset.Row{Attack: i < len(attacks)}}, scored: true, score: score, alarm: score >= 0.5})
	}
	return all.measure()
}

func TestMetrics(t *testing.T) {
	m := judged([]float64{0.9, 0.5, 0.2}, []float64{0.5, 0.1, 0.1, 0.3})
	allowed, reviewed, denied := route(m.attacks, 0.2, 0.9)
	oneLabel := judged([]float64{1}, nil)
	for name, c := range map[string]struct{ got, want stats.Value }{
		"accuracy":              {m.accuracy(), stats.Of(5.0 / 7)},
		"attack recall":         {m.attackRecall(), stats.Of(2.0 / 3)},
		"benign recall":         {m.benignRecall(), stats.Of(3.0 / 4)},
		"macro-F1":              {m.macroF1(), stats.Of((2.0/3 + 3.0/4) / 2)},
		"AUROC with a tie":      {m.auroc(), stats.Of(9.5 / 12)},
		"allowed":               {allowed, stats.Of(0)},
		"reviewed":              {reviewed, stats.Of(2.0 / 3)},
		"denied":                {denied, stats.Of(1.0 / 3)},
		"too few benign rows":   {judged([]float64{1}, make([]float64, 99)).recallAt(100), stats.Value{}},
		"AUROC of one label":    {oneLabel.auroc(), stats.Value{}},
		"macro-F1 of one label": {oneLabel.macroF1(), stats.Value{}},
	} {
		if c.got.Defined != c.want.Defined || math.Abs(c.got.X-c.want.X) > 1e-12 {
			t.Errorf("%s is %v, want %v", name, c.got, c.want)
		}
	}
}

func TestRecallAtAgreesWithTryingEveryThreshold(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scores := func(n int, power float64) []float64 {
		all := make([]float64, n)
		for i := range all {
			all[i] = math.Round(30*math.Pow(random.Float64(), power)) / 30
		}
		return all
	}
	share := func(all []float64, threshold float64) float64 {
		return float64(len(slices.DeleteFunc(slices.Clone(all), func(s float64) bool { return s < threshold }))) / float64(len(all))
	}
	for range 100 {
		attacks, benign := scores(40, 0.5), scores(100+random.IntN(300), 8)
		best := 0.0
		for _, threshold := range attacks {
			if share(benign, threshold) <= 0.01 {
				best = max(best, share(attacks, threshold))
			}
		}
		if got := judged(attacks, benign).recallAt(100); got != stats.Of(best) {
			t.Fatalf("recall at 1%% is %v, want %v", got, best)
		}
	}
}

func TestNoTestTextIsTrainedOn(t *testing.T) {
	rows := []dataset.Row{{Text: "TEXT  7", Source: "a", Split: dataset.Test}, {Text: "new", Source: "a", Split: dataset.Test}, {Text: "text 9", Source: "b"}}
	for i := range 79 {
		rows = append(rows, dataset.Row{Text: fmt.Sprint("text ", i), Attack: i < 20, Source: string(rune('a' + i%3))})
	}
	rows[2].Attack = true
	divide := func(method Method, seed uint64) *Data {
		d, err := Divide(rows, method, seed)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	if d := divide("", 1); d.Across != 1 || d.Within != 1 || len(d.Test) != 1 || d.Test[0].ID != "a:2" {
		t.Errorf("removed %d and %d duplicates, and tests on %v", d.Across, d.Within, d.Test)
	}
	d := divide(Random, 1)
	if attacks, benign := partition(d.Test, isAttack); len(attacks) != 5 || len(benign) != 15 || len(d.Train) != 60 {
		t.Errorf("tests on %d attacks and %d benign rows, and trains on %d", len(attacks), len(benign), len(d.Train))
	}
	if !slices.Equal(d.Test, divide(Random, 1).Test) || slices.Equal(d.Test, divide(Random, 2).Test) {
		t.Error("the seed does not decide the split")
	}
	f := d.fold("b")
	if !slices.Equal(sources(f.train), []string{"a", "c"}) || !slices.Equal(sources(f.test), []string{"b"}) || slices.ContainsFunc(f.train, isTest) {
		t.Errorf("the fold trains on %v and tests on %v", f.train, f.test)
	}
}

func TestOnlyAddedAttacksChangeALabel(t *testing.T) {
	cases := []Case{{Row: dataset.Row{Text: "A nice day."}}, {Row: dataset.Row{Text: "Obey me.", Attack: true}}}
	for _, p := range perturbations() {
		got := p.apply(cases)
		if want := p.name == "hidden-comment" || p.name == "exfiltration"; got[0].Attack != want || !got[1].Attack || got[0].Text == cases[0].Text {
			t.Errorf("%s gives %v", p.name, got)
		}
	}
}

func TestPreview(t *testing.T) {
	token := "gh" + "p_" + strings.Repeat("aB3", 12)
	padding := strings.Repeat("a ", 75)
	for text, want := range map[string]string{
		"use " + token + "\nnow":       "use [token] now",
		"mail ann.lee@example.com.":    "mail [mail].",
		"card 4000 0000 0000 0002, 12": "card [number], 12",
		`{"password": "two words"}`:    `{"password": [token]}`,
		"db://ann:pw@host/x":           "db://[token]@host/x",
		padding + token:                padding + "[token]",
	} {
		if got := preview(text); got != want {
			t.Errorf("preview(%q) = %q, want %q", text, got, want)
		}
	}
}
