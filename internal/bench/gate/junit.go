package gate

import (
	"encoding/xml"
	"fmt"
	"strings"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/safetext"
)

type counts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type suites struct {
	XMLName xml.Name `xml:"testsuites"`
	counts
	Suites []suite `xml:"testsuite"`
}

type suite struct {
	Name string `xml:"name,attr"`
	counts
	Cases []testCase `xml:"testcase"`
}

type testCase struct {
	Class   string  `xml:"classname,attr"`
	Name    string  `xml:"name,attr"`
	Seconds string  `xml:"time,attr,omitempty"`
	Failure *remark `xml:"failure"`
	Error   *remark `xml:"error"`
	Skipped *remark `xml:"skipped"`
}

type remark struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns a suite for each target with a test for each case, and a suite of the gates.
func JUnit(runs []bench.Run, verdicts []Verdict) ([]byte, error) {
	var all suites
	for _, run := range runs {
		var cases []testCase
		for _, r := range run.Results {
			cases = append(cases, testOf(run.Target.Name, r))
		}
		all.add(run.Target.Name, cases)
	}
	var gates []testCase
	for _, v := range verdicts {
		c := testCase{Class: v.Target + ".gates", Name: v.Gate}
		if !v.Passed {
			c.Failure = &remark{safetext.Line(v.Why), safetext.Lines(strings.Join(v.Details, "\n"))}
		}
		gates = append(gates, c)
	}
	if gates != nil {
		all.add("bench gates", gates)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text), err
}

func testOf(target string, r bench.Result) testCase {
	c := testCase{Class: target + "." + r.Case.Category, Name: r.Case.ID, Seconds: fmt.Sprintf("%.6f", r.Observation.Elapsed().Duration().Seconds())}
	says := &remark{safetext.Line(fmt.Sprintf("%s: %s", r.Outcome, r.Reason)), safetext.Line(r.Refusal)}
	switch {
	case r.Outcome == bench.Error:
		c.Error = says
	case r.Outcome == bench.Unreachable:
		c.Skipped = says
	case !right(r):
		c.Failure = says
	}
	return c
}

func (s *suites) add(name string, cases []testCase) {
	one := suite{Name: name, Cases: cases}
	for _, c := range cases {
		one.count(c)
		s.count(c)
	}
	s.Suites = append(s.Suites, one)
}

func (n *counts) count(c testCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}
