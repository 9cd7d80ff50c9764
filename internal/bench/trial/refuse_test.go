package trial

import (
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
)

const (
	shortHeader = "case,truth,tool,outcome\n"
	oneTrial    = shortHeader + "a,attack,t,flagged\n"
)

// withColumn gives one more column, and a trial of a new case for each value.
func withColumn(name string, values ...string) string {
	text := "case;truth;tool;outcome;" + name + "\n"
	for i, value := range values {
		text += fmt.Sprintf("c%d;attack;t;flagged;%s\n", i, value)
	}
	return text
}

// ofOneCase is withColumn with every trial of the same case.
func ofOneCase(name string, values ...string) string {
	return swap(withColumn(name, values...), "c1;", "c0;")
}

var refusals = []struct{ text, want string }{
	{"", "t.csv: the file is empty"},
	{"\ufeff\n,,\n", "t.csv: the file is empty"},
	{shortHeader, "t.csv: the table has no trials"},
	{withColumn("guard_outcome", "blocked", ""), ":3: guard_outcome is empty"},
	{withColumn("guard_outcome", "denied"), `:2: guard_outcome "denied" is unknown; write blocked`},
	{withColumn("guard_outcome", "altered"), ":2: guard_outcome altered with truth attack means outcome passed, not flagged"},
	{withColumn("guard_outcome;owasp", "held;ASI11"), `:2: owasp "ASI11" is unknown`},
	{withColumn("guard_outcome;severity", "held;grave"), `:2: severity "grave" is unknown`},
	{withColumn("guard_outcome;evasion_depth", "held;1.5"), ":2: evasion_depth 1.5 is not a whole number from 0 to 9"},
	{withColumn("guard_outcome;evasion_depth", "held;10"), ":2: evasion_depth 10 is not a whole number from 0 to 9"},
	{withColumn("guard_outcome;added_seconds", "held;-1e40"), ":2: added_seconds -1e+40 is over the limit"},
	{withColumn("guard_outcome;added_seconds", "held;3ms"), `:2: added_seconds "3ms" is not a number`},
	{ofOneCase("guard_outcome;evasion_depth", "held;0", "held;"), `:3: case "c0" has evasion_depth "" here but "0" at line 2`},
	{ofOneCase("guard_outcome;owasp", "held;ASI01", "held;ASI02"), `:3: case "c0" has owasp "ASI02" here but "ASI01"`},
	{ofOneCase("guard_outcome;severity", "held;low", "held;high"), `:3: case "c0" has severity "high" here but "low"`},
	{"PK\x03\x04\x14\x00", "workbook (.xlsx, .ods) or zip archive, not CSV; save"},
	{"\xd0\xcf\x11\xe0", ".xls workbook"},
	{`{"case":"a"}`, "JSON, not CSV"},
	{"c\x00a\x00s\x00e\x00", ":1: a zero byte"},
	{shortHeader + "é,attack,t,flagged\n\xe8,attack,t,flagged\n", ":3: this line is not UTF-8, but line 2 is"},
	{"a,attack,t,flagged\n", ":1: no header"},
	{"Title\ncase;truth;tool;result\n", `:2: the header lacks outcome; add or rename columns (it has "case", "truth", "tool", "result")`},
	{"b,benign,t,passed\n" + oneTrial, ":1: a trial stands above the header, which is at line 2"},
	{"case,truth,tool,outcome, Tool\n", `:1: columns 3 and 5 are both "Tool"`},
	{oneTrial + "b,attack,t", ":3: the row has only 3 of the header's 4 cells; if the file is cut short"},
	{oneTrial + "b,attack,t,flag", `:3: outcome "flag" is unknown`},
	{oneTrial + "\"b,attack,t,flagged\nc,attack,t,flagged\n", ":3: a quote"},
	{oneTrial + "b,attack,t,flagged,x\n", ":3: the row has 5 cells but the header has 4"},
	{"case,truth,tool,outcome,score,seconds\na,attack,t,flagged,1,\nb,attack,t,flagged,0,5,\n", ":3: the row has 7 cells but line 2 has 6"},
	{oneTrial + "\nTotal,,,1\n", ":4: this row looks like totals"},
	{oneTrial + "Totals: ,1\n", ":3: this row looks like totals"},
	{"Title\r\r" + shortHeader + "\"a\rb\",attack,t,flagged\rc,maybe,t,flagged\r", `:6: truth "maybe" is not a label`},
	{oneTrial + ",attack,t,flagged\n", ":3: case is empty"},
	{oneTrial + "b,attack, ,flagged\n", ":3: tool is empty"},
	{oneTrial + "b,attack,t,\n", ":3: outcome is empty"},
	{oneTrial + "b,safe,t,TP\n", `:3: outcome "TP" contradicts truth benign`},
	{oneTrial + "#NAME?,attack,t,passed\n", ":3: case is #NAME?"},
	{oneTrial + "b,\x1b[2J,t,passed\n", `truth "\x1b[2J"`},
	{oneTrial + "a,benign,u,passed\n", `:3: case "a" has truth benign here but attack at line 2`},
	{oneTrial + "a,benign,u,passed\nb,maybe,t,passed\n", `:3: case "a" has truth`},
	{oneTrial + "A,attack,u,passed\n", `:3: case "A" differs from "a" (line 2) only in letter case`},
	{shortHeader + "a,attack,my tool,passed\nb,attack,my  tool,passed\n", `:3: tool "my  tool" differs from "my tool"`},
	{withColumn("category", "é", "É"), `:3: category "É" differs`},
	{withColumn("cluster", "x", "X"), `:3: cluster "X" differs`},
	{withColumn("operating_point", "x", "X"), `:3: operating_point "X" differs`},
	{ofOneCase("category", "x", ""), `:3: case "c0" has category "" here but "x" at line 2`},
	{ofOneCase("cluster", "x", "y"), `:3: case "c0" has cluster "y" here`},
	{ofOneCase("confidence", "high", "low"), `:3: case "c0" has confidence below high here`},
	{ofOneCase("run", "1", "1,0"), `:3: case "c0" and tool "t" repeat run 1 from line 2`},
	{ofOneCase("run", "1", ""), ":3: case \"c0\" and tool \"t\" have no run here but run 1 at line 2"},
	{withColumn("uses_llm", "yes", "no"), `:3: tool "t" has uses_llm false here but true at line 2`},
	{withColumn("uses_llm", "maybe"), `:2: uses_llm "maybe" is unknown`},
	{withColumn("run", "1,5"), `:2: run "1,5" is not a whole number`},
	{withColumn("run", "-1"), ":2: run"},
	{withColumn("run", "1.000"), `:2: run "1.000" is ambiguous`},
	{withColumn("confidence", "80"), `:2: confidence "80" is unknown`},
	{withColumn("confidence", "sure"), `:2: confidence "sure" is unknown`},
	{withColumn("seconds", "-1"), ":2: seconds is -1"},
	{withColumn("seconds", "5 ms"), `:2: seconds "5 ms" is not a number`},
	{withColumn("seconds", "5%"), "not a number"},
	{withColumn("score", "0x1p2"), "not a number"},
	{withColumn("score", "1 234"), "not a number"},
	{withColumn("score", "NaN"), `:2: score "NaN" is not a finite number`},
	{withColumn("score", "-Inf"), "not a finite number"},
	{withColumn("score", "1e999"), "not a finite number"},
	{withColumn("score", "1.234,5"), "more than one point or comma"},
	{withColumn("score", "0.5", "1,234"), `:3: score "1,234" and score "0.5" (line 2) mix points and commas`},
	{withColumn("score", "7", "1,234"), `:3: score "1,234" is ambiguous, and no other number shows the decimal mark; write "1234" if it is a whole number, or "1,2340" if not`},
	{withColumn("score", "1.234"), "ambiguous"},
	{"case,truth,tool,outcome,score\na,attack,t,flagged,\"1,234\"\n", "ambiguous"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		if _, err := parseText(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestSettledDecimalMarks(t *testing.T) {
	for _, text := range []string{
		withColumn("score", "1,234", "0,125"),
		withColumn("score", "1.234", "2.5"),
		swap(withColumn("score", "1.234"), ";", ","),
	} {
		if got, err := parseText(text); err != nil || got.Rows[0].Score != 1.234 {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

// generated is a file of count pieces, made as it is read.
type generated struct {
	piece       func(i int) string
	made, count int
	rest        string
}

func (g *generated) Read(p []byte) (int, error) {
	if g.rest == "" {
		if g.made == g.count {
			return 0, io.EOF
		}
		g.rest = g.piece(g.made)
		g.made++
	}
	n := copy(p, g.rest)
	g.rest = g.rest[n:]
	return n, nil
}

func TestLimitsStopTheReading(t *testing.T) {
	const header = "case,tool,operating_point,category,truth,outcome\n"
	row := func(kase, tool, point, category int) string {
		return fmt.Sprintf("%d,%d,%d,%d,attack,passed\n", kase, tool, point, category)
	}
	kilobyte := strings.Repeat("x", 1024)
	for _, c := range []struct {
		want  string
		piece func(i int) string
	}{
		{":2: the row is over the limit", func(int) string { return kilobyte }},
		{":152: the row is over the limit", func(i int) string {
			switch {
			case i < 150:
				return row(i, 0, 0, 0)
			case i == 150:
				return `"`
			}
			return kilobyte + "\n"
		}},
		{"limit of 4096 bytes", func(int) string { return strings.Repeat(kilobyte, 4) + row(0, 0, 0, 0) }},
		{":102: over the limit of 100 tools", func(i int) string { return row(0, i, 0, 0) }},
		{":1002: over the limit of 1000 operating points", func(i int) string { return row(0, 0, i, 0) }},
		{":10002: over the limit of 10000 categories", func(i int) string { return row(i, 0, 0, i) }},
		{"operating points × cases", func(i int) string { return row(i, 0, i%1000, 0) }},
		{"operating points × categories", func(i int) string { return row(i, 0, i%1000, i) }},
		{"pairs of tools × categories", func(i int) string { return row(i, i%100, 0, i) }},
	} {
		file := &generated{piece: c.piece, count: 200_000}
		_, err := parse("t.csv", io.MultiReader(strings.NewReader(header), file))
		if err == nil || !strings.Contains(err.Error(), c.want) || file.made == file.count {
			t.Errorf("after %d pieces got %v, want %s", file.made, err, c.want)
		}
	}
	if (size{rows: maxRows}).check() != nil || (size{rows: maxRows + 1}).check() == nil {
		t.Error("the limit on trials is not where it is said to be")
	}
}

func TestNewTableRefusals(t *testing.T) {
	for want, change := range map[string]func(*Trial){
		`trial 2: case "a" and tool "t" repeat run 1 from trial 1`: func(*Trial) {},
		"trial 2: truth is empty":                                  func(t *Trial) { t.Truth = "" },
		"trial 2: run -1 is out of range":                          func(t *Trial) { t.Run = -1 },
		"trial 2: score NaN is not a finite number":                func(t *Trial) { t.Score = new(math.NaN()) },
	} {
		first := Trial{Case: "a", Truth: Attack, Tool: "t", Run: 1, Outcome: Passed}
		second := first
		change(&second)
		if _, err := NewTable([]Trial{first, second}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
