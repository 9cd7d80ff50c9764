package scanners

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/textfile"
)

const header = "name: s\ncommand: [s, \"{dir}\"]\n"

func adapterOf(text string) (*Adapter, error) {
	y, err := textfile.ParseYAML("f", []byte(text))
	if err != nil {
		return nil, err
	}
	return parse(y)
}

// describe gives each finding's level and what it was taken to be about.
func describe(a *Adapter, found []finding, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var lines []string
	for _, f := range found {
		line := fmt.Sprint(f.weight)
		if levels := a.reader.levels(); levels != nil {
			line = levels[int(f.weight)-1]
		}
		about := slices.Concat(strings.Fields(strings.Trim(fmt.Sprint(f.cwes), "[]")), strings.Fields(strings.Trim(fmt.Sprint(f.classes), "[]")))
		slices.Sort(about)
		lines = append(lines, strings.Join(append([]string{line}, slices.Compact(about)...), " "))
	}
	return strings.Join(lines, "; ")
}

func TestReportsAreRead(t *testing.T) {
	t.Parallel()
	sarif := func(rules, results string) string {
		return `{"runs": [{"tool": {"driver": {"rules": [` + rules + `]}}, "results": [` + results + `]}]}`
	}
	for _, c := range []struct{ adapter, report, want string }{
		{"", sarif("", ""), ""},
		{"", "\ufeff" + sarif("", `{"ruleId": "22"}`), "medium"},
		{"", sarif(`{"id": "a", "defaultConfiguration": {"level": "note"}}`, `{"ruleIndex": 0}, {"ruleIndex": 7, "level": "none"}`), "low; info"},
		{"", sarif(`{"id": "a", "properties": {"security-severity": "9.8", "cwe": ["CWE-89: SQL"]}}`, `{"ruleId": "a", "level": "note"}`), "critical ASI02 CWE-89"},
		{"", sarif(`{"id": "a", "relationships": [{"target": {"id": "94", "toolComponent": {"name": "CWE"}}}]}`, `{"rule": {"id": "a"}}`), "medium ASI05 CWE-94"},
		{"", sarif("", `{"ruleId": "py_cwe_22", "properties": {"owasp": "ASI01"}}`), "medium ASI01 ASI02 CWE-22"},
		{"", sarif("", `{"kind": "pass"}, {"suppressions": [{}]}, {"level": "error", "suppressions": [{"status": "rejected"}]}`), "high"},
		{"", `{"runs": [{}]}`, "error: the report has no results"},
		{"", `{"runs": [{"results": [], "invocations": [{"executionSuccessful": false}]}]}`, "error: the report says that the scan failed"},
		{"", `{"results": []}`, "error: the report has no SARIF runs"},
		{"", "all clear", "error: it wrote no report in JSON"},
		{"findings: report.results", `{"results": null}`, ""},
		{"findings: report.results", `{"issues": []}`, "error: the adapter's findings does not fit the report: no such key: results"},
		{"findings: report.results", `{"results": 3}`, "error: the adapter's findings gave a double"},
		{"findings: documents[1]", "[1/2] go\n{\"n\": 1}\n[\n{}\n]\n{}\ndone", "info"},
		{"findings: report\nclass: '[finding.?cwe, finding.?asi]'", `[{"cwe": 918}, {"cwe": null, "asi": "ASI-07"}, {}]`, "info ASI02 CWE-918; info ASI07; info"},
		{"findings: report\nseverity: finding.s", `[{"s": "HIGH"}]`, "high"},
		{"findings: report\nseverity: finding.s\nlevels: [1, 2]", `[{"s": 2}]`, "2"},
		{"findings: report\nseverity: finding.s", `[{"s": "grave"}]`, `error: the severity "grave" is not among`},
		{"findings: report\nscore: finding.s", `[{"s": "0.25"}]`, "0.25"},
		{"findings: report\nscore: finding.s", `[{"s": "NaN"}]`, "error: the adapter's score gave"},
		{"findings: report.r\nfailure: report.e", `{"r": [{}], "e": []}`, "info"},
		{"findings: report.r\nfailure: report.e", `{"r": [], "e": ["no files"]}`, "error: the report says that the scan failed: no files"},
	} {
		a, err := adapterOf(header + c.adapter)
		if err != nil {
			t.Fatal(err)
		}
		found, err := a.read([]byte(c.report))
		if got := describe(a, found, err); got != c.want && (err == nil || c.want == "" || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%q on %s\n got %q\nwant %q", c.adapter, c.report, got, c.want)
		}
	}
}

func TestBadAdaptersNameTheirFault(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"name: ../s\ncommand: [s, '{dir}']":        `f:1: name is "../s"`,
		"name: s\ncommand: [s, .]":                 `f:2: the command needs "{dir}"`,
		"name: a\ncommand: [x, {dir}, {output}]":   "f:2: command has no placeholder {output}",
		header + "version: 2\nlater: key":          "f:3: the file's format is version 2",
		header + "report: r.json":                  "f:3: report is",
		header + "report: '{out}/../r'":            "f:3: report is",
		header + "languages: [cobol]":              `f:3: language is "cobol"`,
		header + "findings: results":               "f:3: findings is a CEL expression",
		header + "severity: finding.s":             "a JSON report needs findings",
		header + "findings: report\nlevels: [a]":   "f:4: levels needs severity",
		header + "findings: report\nseverty: high": `unknown field "severty"`,
	} {
		if _, err := adapterOf(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(`log` + "\n" + `{"runs": [{"results": [{"ruleIndex": 0, "level": "note"}]}]}`))
	f.Add([]byte(`[{"s": "low", "c": [78, null]}]`))
	var adapters []*Adapter
	for _, text := range []string{"", "findings: report\nseverity: finding.s\nclass: finding.?c"} {
		a, err := adapterOf(header + text)
		if err != nil {
			f.Fatal(err)
		}
		adapters = append(adapters, a)
	}
	f.Fuzz(func(t *testing.T, report []byte) {
		for _, a := range adapters {
			found, _ := a.read(report)
			for _, one := range found {
				if one.weight < 1 || int(one.weight) > len(a.reader.levels()) {
					t.Errorf("the weight %v has no level", one.weight)
				}
			}
		}
	})
}
