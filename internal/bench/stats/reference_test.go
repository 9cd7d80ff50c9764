package stats_test

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/stats"
)

func numbers(t *testing.T, fields []string) []float64 {
	t.Helper()
	var parsed []float64
	for _, field := range fields {
		x, err := strconv.ParseFloat(field, 64)
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, x)
	}
	return parsed
}

func compute(function string, x []float64) []stats.Value {
	n := make([]int, len(x))
	for i := range x {
		n[i] = int(x[i])
	}
	switch function {
	case "proportion":
		e := stats.Proportion(n[0], n[1])
		return []stats.Value{e.Value, e.Low, e.High}
	case "fisher":
		odds, p := stats.Fisher(n[0], n[1], n[2], n[3])
		return []stats.Value{odds, p}
	case "agreement":
		g := stats.Agreement{Both: n[0], OnlyA: n[1], OnlyB: n[2], Neither: n[3]}
		_, p := g.McNemar()
		return []stats.Value{p, g.Kappa()}
	case "fleiss":
		return []stats.Value{stats.Fleiss(n)}
	case "plan":
		plan := stats.Plan{Size: n[0], Accept: n[1], TPR: x[2], FPR: x[3]}
		peak, _ := plan.AOQL()
		return []stats.Value{stats.Of(plan.Accepted(0)), stats.Of(plan.Accepted(0.3)), stats.Of(peak), stats.Of(plan.Area())}
	case "needed":
		return []stats.Value{stats.Of(float64(stats.CasesNeeded(x[0])))}
	}
	return nil
}

func TestAgreesWithSciPy(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/reference.txt")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
	if len(lines) < 200 {
		t.Fatalf("only %d reference values; run reference.py again", len(lines))
	}
	for _, line := range lines {
		call, results, _ := strings.Cut(line, "=")
		fields := strings.Fields(call)
		got, want := compute(fields[0], numbers(t, fields[1:])), numbers(t, strings.Fields(results))
		if len(got) != len(want) {
			t.Fatalf("%s: got %d results", line, len(got))
		}
		floor := 1e-290 // p-values must agree however small they are
		if fields[0] == "plan" {
			floor = 1e-14 // an area is a difference from 1
		}
		for i, w := range want {
			agrees := got[i].X == w || math.Abs(got[i].X-w) <= 1e-6*math.Abs(w)+floor
			if got[i].Defined == math.IsNaN(w) || (got[i].Defined && !agrees) {
				t.Errorf("%s: result %d is %v", line, i, got[i])
			}
		}
	}
}
