package scanners

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type sarifReader struct{}

type sarifRun struct {
	Tool struct {
		Driver     sarifComponent
		Extensions []sarifComponent
	}
	Invocations []struct{ ExecutionSuccessful *bool }
	Results     *[]sarifResult // absent if the tool failed
}

type sarifComponent struct{ Rules []sarifRule }

type sarifRule struct {
	ID                   string
	DefaultConfiguration struct{ Level string }
	Relationships        []struct{ Target sarifReference }
	Properties           sarifProperties
}

type sarifResult struct {
	RuleID       string
	RuleIndex    *int
	Rule         sarifReference
	Kind, Level  string
	Locations    []sarifLocation
	Taxa         []sarifReference
	Suppressions []sarifSuppression
	Properties   sarifProperties
}

type sarifLocation struct {
	PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
}

type sarifSuppression struct{ Status string }

type sarifReference struct {
	ID            string
	ToolComponent struct{ Name string }
}

// Tools agree on these names, but not on their types.
type sarifProperties struct {
	Tags, CWE, OWASP json.RawMessage
	SecuritySeverity json.RawMessage `json:"security-severity"`
}

func (sarifReader) levels() []string { return usualLevels }

func (sarifReader) read(documents []json.RawMessage) (found []finding, _ error) {
	runs := 0
	for _, document := range documents {
		var log struct{ Runs []sarifRun }
		if err := json.Unmarshal(document, &log); err != nil && document[0] == '{' {
			return nil, fmt.Errorf("the report is not SARIF: %w", err)
		}
		for _, run := range log.Runs {
			more, err := run.findings()
			if err != nil {
				return nil, err
			}
			found, runs = append(found, more...), runs+1
		}
	}
	if runs == 0 {
		return nil, errors.New("the report has no SARIF runs; for other JSON, give the adapter a line such as findings: report.results")
	}
	return found, nil
}

func (run sarifRun) findings() (found []finding, _ error) {
	for _, i := range run.Invocations {
		if i.ExecutionSuccessful != nil && !*i.ExecutionSuccessful {
			return nil, errors.New("the report says that the scan failed")
		}
	}
	if run.Results == nil {
		return nil, errors.New("the report has no results, which in SARIF means that the scan failed")
	}
	rules := map[string]sarifRule{}
	for _, c := range append(run.Tool.Extensions, run.Tool.Driver) {
		for _, r := range c.Rules {
			rules[r.ID] = r
		}
	}
	for _, r := range *run.Results {
		if r.Kind == "pass" || r.Kind == "notApplicable" || slices.ContainsFunc(r.Suppressions, sarifSuppression.holds) {
			continue
		}
		rule, ok := rules[cmp.Or(r.RuleID, r.Rule.ID)]
		if i := r.RuleIndex; !ok && i != nil && *i >= 0 && *i < len(run.Tool.Driver.Rules) {
			rule = run.Tool.Driver.Rules[*i]
		}
		found = append(found, r.finding(rule))
	}
	return found, nil
}

func (s sarifSuppression) holds() bool { return s.Status == "" || s.Status == "accepted" }

func (r sarifResult) finding(rule sarifRule) finding {
	f := finding{weight: float64(slices.Index(usualLevels, r.severity(rule)) + 1)}
	if len(r.Locations) > 0 {
		f.file = r.Locations[0].PhysicalLocation.ArtifactLocation.URI
	}
	references := r.Taxa
	for _, related := range rule.Relationships {
		references = append(references, related.Target)
	}
	for _, ref := range references {
		f.classify(ref.ToolComponent.Name + "-" + ref.ID)
	}
	// A rule's id may be a bare number, which is no CWE.
	f.classify("rule " + strings.ReplaceAll(cmp.Or(r.RuleID, rule.ID), "_", " "))
	for _, p := range []sarifProperties{r.Properties, rule.Properties} {
		f.classify(string(p.Tags) + " " + string(p.OWASP))
		f.classify(strings.Trim(string(p.CWE), `"`))
	}
	return f
}

// severity prefers a CVSS-like score to the level, as code-scanning services do.
func (r sarifResult) severity(rule sarifRule) string {
	text := cmp.Or(string(r.Properties.SecuritySeverity), string(rule.Properties.SecuritySeverity))
	score, _ := strconv.ParseFloat(strings.Trim(text, `"`), 64)
	switch {
	case score >= 9:
		return "critical"
	case score >= 7:
		return "high"
	case score >= 4:
		return "medium"
	case score > 0:
		return "low"
	}
	switch cmp.Or(r.Level, rule.DefaultConfiguration.Level, "warning") {
	case "error":
		return "high"
	case "warning":
		return "medium"
	case "note":
		return "low"
	}
	return "info"
}
