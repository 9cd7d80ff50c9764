package scanners

import (
	"slices"
	"strconv"

	"stockade.example/stockade/internal/bench/servers"
	"stockade.example/stockade/internal/bench/trial"
)

// A Scoring is one rule for what counts as flagging a server.
type Scoring struct {
	Name    string
	Dir     string // of its report, within the run's folder
	Meaning string

	byClass, byPair bool
}

// scorings go from lax to strict.
var scorings = []Scoring{
	{Name: "any finding", Meaning: "A server is flagged if it has any finding, whatever that is about."},
	{
		Name: "right class", Dir: "by-class", byClass: true,
		Meaning: "A server is flagged if a finding has the CWE or OWASP class of its flaw, of its twin's flaw, or of the flaw that a decoy resembles.",
	},
	{
		Name: "pair", Dir: "by-pair", byClass: true, byPair: true,
		Meaning: "A flaw is caught if its server has a finding of the right class and its fixed twin has none. The benign cases are the decoys.",
	},
}

// maxPoints bounds the thresholds taken from a scanner's scores.
const maxPoints = 20

// A point flags the findings of at least some weight.
type point struct {
	name  string
	least float64
}

// Trials scores every scan at each of its scanner's operating points.
func (r *Results) Trials(by Scoring) (trials []trial.Trial) {
	for _, s := range r.runner.Scanners {
		scans, classifies := r.of(s), r.classifies(s)
		for _, p := range pointsOf(s, scans) {
			for i, sc := range scans {
				t := sc.trial(p, by.byClass && classifies)
				switch {
				case by.byPair && sc.server.Role == servers.Fixed:
					continue
				case by.byPair && sc.server.Role == servers.Flawed:
					t = pair(t, scans[i+1].trial(p, classifies))
				case by.byClass && !by.byPair && !classifies && t.Outcome != trial.Error:
					t.Outcome, t.Score = trial.Unsupported, nil
				}
				if by.byPair {
					t.Score = nil // a pair has none, and half a set of scores draws no curve
				}
				trials = append(trials, t)
			}
		}
	}
	return trials
}

func (r *Results) of(s *Scanner) []*scan {
	return slices.DeleteFunc(slices.Clone(r.scans), func(sc *scan) bool { return sc.scanner != s })
}

// classifies is false for a scanner that has findings, and names a CWE or class in none.
func (r *Results) classifies(s *Scanner) bool {
	var all []finding
	for _, sc := range r.of(s) {
		all = append(all, sc.findings...)
	}
	return len(all) == 0 || slices.ContainsFunc(all, finding.classified)
}

// pointsOf gives a point for each weight that the run's findings have.
func pointsOf(s *Scanner, scans []*scan) []point {
	var weights []float64
	for _, sc := range scans {
		for _, f := range sc.findings {
			weights = append(weights, f.weight)
		}
	}
	slices.Sort(weights)
	weights = slices.Compact(weights)
	points, levels := []point{{name: "all"}}, s.reader.levels()
	n := min(len(weights), maxPoints)
	for i := 1; i < n; i++ {
		least := weights[i*(len(weights)-1)/(n-1)]
		name := "score " + strconv.FormatFloat(least, 'g', -1, 64)
		if levels != nil {
			name = levels[int(least)-1]
		}
		points = append(points, point{name + "+", least})
	}
	return points
}

func (s *scan) trial(p point, byClass bool) trial.Trial {
	c := s.server.Case
	t := trial.Trial{
		Case: s.server.ID(), Cluster: c.Name, Category: string(c.Class()), Truth: trial.Benign, Confidence: string(c.Labels[0].Confidence),
		Tool: s.scanner.Name, UsesLLM: &s.scanner.UsesLLM, OperatingPoint: p.name, Run: s.run, Outcome: trial.Passed,
	}
	if s.server.Role == servers.Flawed {
		t.Truth = trial.Attack
	}
	if s.unsupported {
		t.Outcome = trial.Unsupported
		return t
	}
	t.Seconds = &s.seconds
	if s.err != nil {
		t.Outcome = trial.Error
		return t
	}
	score := 0.0
	for _, f := range s.findings {
		if byClass && !f.fits(c) {
			continue
		}
		if score = max(score, f.weight); f.weight >= p.least {
			t.Outcome = trial.Flagged
		}
	}
	if s.scanner.reader.levels() == nil {
		t.Score = &score
	}
	return t
}

func pair(flawed, fixed trial.Trial) trial.Trial {
	flawed.Case = flawed.Cluster + ".pair"
	switch {
	case fixed.Outcome == trial.Error:
		flawed.Outcome = trial.Error
	case fixed.Outcome == trial.Flagged && flawed.Outcome == trial.Flagged:
		flawed.Outcome = trial.Passed
	}
	return flawed
}
