package trial

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// unnumbered is the run of a trial that gives none, until finish numbers it.
const unnumbered = -1

var outcomes = []Outcome{Flagged, Passed, Error, Unsupported}

// A record is one trial whose values have been parsed.
type record struct {
	Case
	tool, point    string
	usesLLM        *bool
	run            int32
	outcome        Outcome
	fate           Fate
	added          float32
	score, seconds float64
}

// An entry is a Row that knows its line. It holds no pointer, so the garbage
// collector need not walk millions of them.
type entry struct {
	arm, kase, run, line int32
	outcome              uint8 // indexes outcomes
	fate                 Fate
	added                float32
	score, seconds       float64
}

// A builder checks records against each other and gathers them into a Table.
type builder struct {
	unit                               string // what messages count: "line" or "trial"
	cases, clusters, categories, tools *names
	points                             []toolPoints // by tool
	llmLines                           []int        // by arm: where uses_llm was given, or 0
	entries                            []entry
	table                              Table
}

type toolPoints struct {
	names *names
	arms  []int32 // by point
}

func newBuilder(unit string) *builder {
	return &builder{
		unit:       unit,
		cases:      newNames(colCase, unit),
		clusters:   newNames(colCluster, unit),
		categories: newNames(colCategory, unit),
		tools:      newNames(colTool, unit),
	}
}

func (b *builder) add(r *record, line int) error {
	switch {
	case r.Name == "":
		return errEmpty(colCase)
	case r.tool == "":
		return errEmpty(colTool)
	case r.seconds < 0:
		return fmt.Errorf("seconds is %v; give a time of 0 or more, or leave it empty", r.seconds)
	}
	kase, err := b.addCase(r.Case, line)
	if err != nil {
		return err
	}
	arm, err := b.addArm(r, line)
	if err != nil {
		return err
	}
	b.entries = push(b.entries, entry{
		arm: arm, kase: kase, run: r.run, line: int32(line),
		outcome: uint8(slices.Index(outcomes, r.outcome)), score: r.score, seconds: r.seconds,
		fate: r.fate, added: r.added,
	})
	return size{
		rows: len(b.entries), cases: len(b.table.Cases), tools: len(b.points),
		arms: len(b.table.Arms), categories: len(b.categories.all),
	}.check()
}

func errEmpty(c column) error {
	return fmt.Errorf("%s is empty; fill it in on every row", c)
}

func (b *builder) addCase(c Case, line int) (int32, error) {
	id, err := b.cases.intern(c.Name, line)
	if err != nil {
		return 0, err
	}
	c.Name = b.cases.all[id].name
	if int(id) < len(b.table.Cases) {
		c.Cluster = cmp.Or(c.Cluster, c.Name)
		return id, b.agree(c, id)
	}
	if c.Category, err = b.categories.keep(c.Category, line); err != nil {
		return 0, err
	}
	if c.Cluster, err = b.clusters.keep(c.Cluster, line); err != nil {
		return 0, err
	}
	c.Cluster = cmp.Or(c.Cluster, c.Name)
	b.table.Cases = push(b.table.Cases, c)
	return id, nil
}

// agree checks c against the first row about the same case.
func (b *builder) agree(c Case, id int32) error {
	conflict := func(col column, here, there string) error {
		return fmt.Errorf("case %s has %s %s here but %s at %s %d; make its rows agree, or rename one if they are two cases",
			quote(c.Name), col, here, there, b.unit, b.cases.all[id].line)
	}
	switch first := b.table.Cases[id]; {
	case c.Truth != first.Truth:
		return conflict(colTruth, string(c.Truth), string(first.Truth))
	case c.Category != first.Category:
		return conflict(colCategory, quote(c.Category), quote(first.Category))
	case c.Cluster != first.Cluster:
		return conflict(colCluster, quote(c.Cluster), quote(first.Cluster))
	case c.Doubtful != first.Doubtful:
		level := map[bool]string{true: "below high", false: "high or empty"}
		return conflict(colConfidence, level[c.Doubtful], level[first.Doubtful])
	case c.OWASP != first.OWASP:
		return conflict(colOWASP, quote(c.OWASP.String()), quote(first.OWASP.String()))
	case c.Severity != first.Severity:
		return conflict(colSeverity, quote(c.Severity.String()), quote(first.Severity.String()))
	case c.Depth != first.Depth:
		return conflict(colDepth, quote(c.Depth.String()), quote(first.Depth.String()))
	}
	return nil
}

func (b *builder) addArm(r *record, line int) (int32, error) {
	tool, err := b.tools.intern(r.tool, line)
	if err != nil {
		return 0, err
	}
	if int(tool) == len(b.points) {
		b.points = append(b.points, toolPoints{names: newNames(colPoint, b.unit)})
	}
	points := &b.points[tool]
	point, err := points.names.intern(r.point, line)
	if err != nil {
		return 0, err
	}
	if int(point) == len(points.arms) {
		points.arms = append(points.arms, int32(len(b.table.Arms)))
		b.table.Arms = append(b.table.Arms, Arm{Tool: b.tools.all[tool].name, Point: points.names.all[point].name})
		b.llmLines = append(b.llmLines, 0)
	}
	id := points.arms[point]
	switch arm := &b.table.Arms[id]; {
	case r.usesLLM == nil:
	case b.llmLines[id] == 0:
		arm.UsesLLM, b.llmLines[id] = *r.usesLLM, line
	case arm.UsesLLM != *r.usesLLM:
		return 0, fmt.Errorf("%s has uses_llm %t here but %t at %s %d; make its rows agree, or give each setting an operating_point",
			describe(*arm), *r.usesLLM, arm.UsesLLM, b.unit, b.llmLines[id])
	}
	return id, nil
}

func describe(a Arm) string {
	if a.Point == "" {
		return "tool " + quote(a.Tool)
	}
	return "tool " + quote(a.Tool) + " at point " + quote(a.Point)
}

// finish sorts the rows, which brings repeats together, and numbers the runs.
func (b *builder) finish(n notes) (*Table, error) {
	if len(b.entries) == 0 {
		return nil, errors.New("the table has no trials; add a row for each time that a tool met a case")
	}
	slices.SortFunc(b.entries, func(x, y entry) int {
		switch {
		case x.arm != y.arm:
			return int(x.arm - y.arm)
		case x.kase != y.kase:
			return int(x.kase - y.kase)
		}
		return cmp.Or(cmp.Compare(x.run, y.run), int(x.line-y.line))
	})
	table := b.table
	table.Rows = make([]Row, len(b.entries))
	repeats := 0
	for i, e := range b.entries {
		run := e.run
		if run == unnumbered {
			run = 1
		}
		if i > 0 && b.entries[i-1].arm == e.arm && b.entries[i-1].kase == e.kase {
			if err := b.checkRuns(b.entries[i-1], e); err != nil {
				return nil, err
			}
			if e.run == unnumbered {
				run = table.Rows[i-1].Run + 1
				repeats++
			}
		}
		table.Rows[i] = Row{
			Case: e.kase, Arm: e.arm, Run: run, Outcome: outcomes[e.outcome], Score: e.score, Seconds: e.seconds,
			Fate: e.fate, AddedSeconds: e.added,
		}
	}
	if repeats > 0 {
		n.add(fmt.Sprintf("Rows that repeat a case, tool and operating point with no run number were read as further runs (%d of %d rows).",
			repeats, len(table.Rows)))
	}
	table.Notes = n
	return &table, nil
}

// checkRuns checks two neighbouring trials of one case and arm.
func (b *builder) checkRuns(x, y entry) error {
	subject := func() string {
		return "case " + quote(b.table.Cases[x.kase].Name) + " and " + describe(b.table.Arms[x.arm])
	}
	switch {
	case x.run == unnumbered && y.run != unnumbered:
		return errorAt(int(x.line), "%s have no run here but run %d at %s %d; number all their runs", subject(), y.run, b.unit, y.line)
	case x.run != unnumbered && x.run == y.run:
		return errorAt(int(y.line), "%s repeat run %d from %s %d; delete one row, or give it another run", subject(), y.run, b.unit, x.line)
	}
	return nil
}
