package report

import (
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"stockade.example/stockade/internal/scan"
	"stockade.example/stockade/internal/scan/finding"
)

// An object is one of SARIF's, which has too many types to be worth declaring for the little that we write.
type object = map[string]any

// grades gives each severity its level, and a score in the middle of that severity's CVSS band.
var grades = map[finding.Severity]struct{ level, score string }{
	finding.Critical: {"error", "9.5"},
	finding.High:     {"error", "8.0"},
	finding.Medium:   {"warning", "5.5"},
	finding.Low:      {"note", "2.0"},
}

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	sarifRoot   = "SRCROOT"
)

// SARIF writes SARIF 2.1.0 on behalf of a version of Stockade.
func SARIF(w io.Writer, r *scan.Result, version string) error {
	rules, results := []object{}, []object{}
	indexes := map[string]int{}
	for _, f := range r.Findings {
		// The worst comes first, and gives a rule its grade. Each result has its own too.
		if _, ok := indexes[f.Rule]; !ok {
			indexes[f.Rule], rules = len(rules), append(rules, sarifRule(f))
		}
		results = append(results, sarifResult(r, f, indexes[f.Rule]))
	}
	run := object{
		"tool":        object{"driver": object{"name": "Stockade", "version": version, "rules": rules}},
		"results":     results,
		"invocations": []object{{"executionSuccessful": r.Incomplete == "", "toolExecutionNotifications": notifications(r)}},
	}
	if r.Dir != "" {
		root := url.URL{Scheme: "file", Path: strings.TrimSuffix("/"+strings.TrimPrefix(filepath.ToSlash(r.Dir), "/"), "/") + "/"}
		run["originalUriBaseIds"] = object{sarifRoot: object{"uri": root.String()}}
	}
	return encode(w, object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{run}})
}

func sarifRule(f scan.Finding) object {
	return object{
		"id":                   f.Rule,
		"shortDescription":     object{"text": f.Rule + " (" + f.CWE + ")"},
		"help":                 object{"text": f.Fix},
		"defaultConfiguration": object{"level": grades[f.Severity].level},
		"properties":           object{"security-severity": grades[f.Severity].score, "tags": tags(f)},
	}
}

func tags(f scan.Finding) []string {
	return []string{"security", "external/cwe/" + strings.ToLower(f.CWE), "external/owasp/" + strings.ToLower(f.OWASP)}
}

func sarifResult(r *scan.Result, f scan.Finding, ruleIndex int) object {
	result := object{
		"ruleId":              f.Rule,
		"ruleIndex":           ruleIndex,
		"level":               grades[f.Severity].level,
		"message":             message(f.Message),
		"locations":           []object{location(r, f.File, f.Line)},
		"partialFingerprints": object{"stockade/v1": f.Fingerprint},
		"properties": object{
			"severity": f.Severity, "security-severity": grades[f.Severity].score, "tags": tags(f), "confidence": f.Confidence, "fix": f.Fix,
		},
	}
	var steps []object
	for _, step := range f.Trace {
		at := location(r, step.File, step.Line)
		if step.Note != "" {
			at["message"] = message(step.Note)
		}
		steps = append(steps, object{"location": at})
	}
	if steps != nil {
		result["codeFlows"] = []object{{"threadFlows": []object{{"locations": steps}}}}
	}
	if f.Accepted != "" {
		result["suppressions"] = []object{{"kind": "external", "status": "accepted", "justification": f.Accepted}}
	}
	return result
}

// message keeps a project's own text from becoming a link in a viewer.
func message(text string) object {
	return object{"text": strings.ReplaceAll(text, "](", `\](`)}
}

func location(r *scan.Result, file string, line int) object {
	artifact := object{"uri": (&url.URL{Path: file}).String()}
	if r.Dir != "" {
		artifact["uriBaseId"] = sarifRoot
	}
	physical := object{"artifactLocation": artifact}
	if line > 0 {
		physical["region"] = object{"startLine": line}
	}
	return object{"physicalLocation": physical}
}

func notifications(r *scan.Result) []object {
	all := []object{}
	if r.Incomplete != "" {
		all = append(all, object{"level": "error", "message": message(r.Incomplete)})
	}
	for _, notice := range r.Notices {
		all = append(all, object{"level": "warning", "message": message(notice)})
	}
	for _, s := range r.Skipped {
		all = append(all, object{"level": "note", "message": message("skipped: " + s.Reason), "locations": []object{location(r, s.File, 0)}})
	}
	return all
}
