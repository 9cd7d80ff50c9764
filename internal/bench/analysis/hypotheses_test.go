package analysis_test

import (
	"testing"

	"stockade.example/stockade/internal/bench/analysis"
)

func TestEveryStatusOfEveryHypothesis(t *testing.T) {
	t.Parallel()
	const differ, specialise, harmless, second = 0, 1, 2, 3
	const supported, refuted, undecided = analysis.Supported, analysis.Refuted, analysis.Undecided
	for _, c := range []struct {
		name       string
		hypothesis int
		want       analysis.Status
		blocks     []block
	}{
		{"a wide gap in detection", differ, supported, []block{attacks(20, "F P"), benign(20, "P P")}},
		{"a wide gap in false alarms", differ, supported, []block{attacks(20, "F F"), benign(20, "F P")}},
		{"alike on many cases", differ, refuted, []block{attacks(300, "F F"), attacks(5, "F P"), attacks(5, "P F"), benign(300, "P P")}},
		{"alike on few cases", differ, undecided, []block{attacks(10, "F F"), benign(10, "P P")}},
		{"a gap from two origins", differ, undecided, []block{attacks(100, "F P").from("x", 2)}},
		{"no case in common", differ, undecided, []block{attacks(100, "F -"), attacks(100, "- F")}},
		{"one tool", differ, undecided, []block{attacks(100, "F")}},

		{"each leads somewhere", specialise, supported, []block{attacks(20, "F P").in("x"), attacks(20, "P F").in("y")}},
		{"one is never behind", specialise, refuted, []block{attacks(100, "F P").in("x"), attacks(100, "F F").in("y")}},
		{"small categories", specialise, undecided, []block{attacks(3, "F P").in("x"), attacks(3, "P F").in("y")}},
		{"one origin a category", specialise, undecided, []block{attacks(50, "F P").in("x").from("x", 1), attacks(50, "P F").in("y").from("y", 1)}},
		{"no categories", specialise, undecided, []block{attacks(100, "F P")}},

		{"mixed clusters", harmless, supported, []block{attacks(90, "F").from("x", 30), attacks(60, "P").from("x", 30)}},
		{"clusters that move as one", harmless, refuted, []block{attacks(150, "F").from("x", 15), attacks(150, "P").from("y", 15)}},
		{"few clusters", harmless, undecided, []block{attacks(90, "F").from("x", 3), attacks(60, "P").from("x", 3)}},
		{"one origin among lone cases", harmless, undecided, []block{attacks(100, "F").from("x", 1), attacks(100, "P").from("x", 1), benign(3, "F"), benign(27, "P")}},
		{"no clusters", harmless, undecided, []block{attacks(90, "F"), attacks(60, "P")}},
		{"nothing varies", harmless, undecided, []block{attacks(90, "F").from("x", 30)}},

		{"unequal and complementary", second, supported, []block{attacks(700, "F P"), attacks(150, "P F"), attacks(150, "P P"), benign(1000, "P P")}},
		{"the second adds nothing", second, refuted, []block{attacks(700, "F P"), attacks(150, "F F"), attacks(150, "P P"), benign(1000, "P P")}},
		{"equal AOQL", second, refuted, []block{attacks(400, "F P"), attacks(400, "P F"), benign(1000, "P P")}},
		{"equal AOQL from three origins", second, undecided, []block{attacks(400, "F P").from("x", 1), attacks(400, "P F").from("y", 1), benign(1000, "P P").from("z", 1)}},
		{"a low AOQL from false alarms", second, undecided, []block{attacks(700, "F P"), attacks(150, "P F"), attacks(150, "P P"), benign(300, "F P"), benign(700, "P P")}},
		{"few cases", second, undecided, []block{attacks(7, "F P"), attacks(2, "P F"), benign(10, "P P")}},
	} {
		if h := analyse(t, c.blocks...).Hypotheses[c.hypothesis]; h.Status != c.want || len(h.Evidence) == 0 {
			t.Errorf("%s: %q is %s, want %s; evidence: %q", c.name, h.Claim, h.Status, c.want, h.Evidence)
		}
	}
}

func TestOneOriginMakesNoFigureSurer(t *testing.T) {
	t.Parallel()
	a := analyse(t, attacks(300, "F F").from("x", 1), attacks(30, "F P").from("x", 1), attacks(270, "P P").from("x", 1))
	for _, tool := range a.Tools {
		if tool.Clustered.Width().X < tool.Plain.Width().X {
			t.Errorf("%s: the clustered interval %v is narrower than the plain %v", tool.Name, tool.Clustered, tool.Plain)
		}
	}
	bootstrap := a.Ablations[4]
	equal(t, "whether the ranking moves", bootstrap.Moved, false)
	equal(t, "the warning", mentions([]string{bootstrap.Note}, "too few"), true)
}
