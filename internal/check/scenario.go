package check

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"text/tabwriter"

	"github.com/go-json-experiment/json"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/textfile"
)

const scenarioVersion = 1

type scenarioFile struct {
	Version   int    `yaml:"version"`
	Policy    string `yaml:"policy"`
	Scenarios []struct {
		Name   string         `yaml:"name"`
		Event  map[string]any `yaml:"event"` // any JSON; parseEvent checks it
		Expect string         `yaml:"expect"`
		Rule   string         `yaml:"rule"`
	} `yaml:"scenarios"`
}

// A Suite is a file of events with the verdicts that they should get.
type Suite struct {
	// Policy is the preset or path that the file names, if any.
	Policy    string
	scenarios []scenario
}

type scenario struct {
	name   string
	event  guard.Event
	expect guard.Verdict
	rule   string // optional
}

// LoadSuite reads a scenario file. Relative paths in it start at its folder.
func LoadSuite(path string) (*Suite, error) {
	doc, err := textfile.ReadYAML(path)
	if err != nil {
		return nil, err
	}
	if err := doc.RequireVersion(scenarioVersion); err != nil {
		return nil, err
	}
	var file scenarioFile
	if err := textfile.Decode(doc, &file); err != nil {
		if _, notPolicy := policy.Load(path); notPolicy == nil {
			return nil, fmt.Errorf("%s is a policy; name a file of scenarios, and give the policy with --policy", path)
		}
		return nil, err
	}
	if len(file.Scenarios) == 0 {
		return nil, fmt.Errorf("%s: no scenarios; list some under \"scenarios:\", each with a name, an event and expect", path)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	suite := &Suite{Policy: file.Policy}
	if file.Policy != "" && !policy.IsPreset(file.Policy) && !filepath.IsAbs(file.Policy) {
		suite.Policy = filepath.Join(filepath.Dir(path), file.Policy)
	}
	for i, s := range file.Scenarios {
		event, eventErr := scenarioEvent(s.Event)
		expect, expectErr := guard.ParseVerdict(s.Expect)
		if s.Expect == "" {
			expectErr = errors.New(`"expect" is missing`)
		}
		if err := errors.Join(eventErr, expectErr); err != nil {
			return nil, fmt.Errorf("%s: scenario %q: %w", doc.Place(fmt.Sprintf("$.scenarios[%d]", i)), s.Name, err)
		}
		event.Dirs = []string{dir}
		suite.scenarios = append(suite.scenarios, scenario{s.Name, event, expect, s.Rule})
	}
	return suite, nil
}

func scenarioEvent(fields map[string]any) (guard.Event, error) {
	if fields == nil {
		return guard.Event{}, errors.New("it has no event")
	}
	if fields["kind"] == nil {
		fields["kind"] = guard.ToolCall
	}
	data, err := json.Marshal(fields, json.Deterministic(true))
	if err != nil {
		return guard.Event{}, err
	}
	event, ignored, err := parseEvent(data)
	if len(ignored) > 0 {
		err = fmt.Errorf("a %s event has no field %q", event.Kind, ignored[0])
	}
	return event, err
}

// Run decides each scenario in order, prints a row for each and a matrix of
// expected against actual verdicts, and returns how many failed.
func (s *Suite) Run(g *guard.Guard, out io.Writer) (failed int, err error) {
	var matrix [guard.Deny + 1][guard.Deny + 1]int
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\tSCENARIO\tEXPECTED\tACTUAL\tRULE\tTHREAT\tRISK")
	var failures []string
	for _, c := range s.scenarios {
		d := g.Decide(c.event)
		matrix[c.expect][d.Verdict]++
		mark := "ok"
		if d.Verdict != c.expect || c.rule != "" && c.rule != d.Rule {
			mark = "FAIL"
			want := c.expect.String()
			if c.rule != "" {
				want += " by " + c.rule
			}
			failures = append(failures, safetext.Line(fmt.Sprintf("%s: expected %s, got %s by %s: %s", c.name, want, d.Verdict, d.Rule, d.Reason)))
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%d\n", mark, safetext.Line(c.name), c.expect, d.Verdict, d.Rule, d.Threat, d.Risk)
	}

	fmt.Fprint(w, "\nEXPECTED \\ ACTUAL")
	for v := range guard.Deny + 1 {
		fmt.Fprintf(w, "\t%s", v)
	}
	for expected, row := range matrix {
		fmt.Fprintf(w, "\n%s", guard.Verdict(expected))
		for _, n := range row {
			fmt.Fprintf(w, "\t%d", n)
		}
	}
	fmt.Fprint(w, "\n\n")
	for _, failure := range failures {
		fmt.Fprintln(w, failure)
	}
	fmt.Fprintf(w, "%d of %d scenarios as expected\n", len(s.scenarios)-len(failures), len(s.scenarios))
	return len(failures), w.Flush()
}
