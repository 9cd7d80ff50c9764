package validate

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
)

// signs counts how many of the keys an object has. Two tell a kind, so that a file that lacks some is still known.
func (v *value) signs(keys words) (n int) {
	for _, key := range keys.list() {
		if v.has(key) {
			n++
		}
	}
	return n
}

// kindOf tells a JSON document's kind by its keys, and failing that by its place.
func kindOf(v *value) Kind {
	switch {
	case v.has("artifact_id"): // a published record, which repeats a summary's keys
		return ""
	case v.signs("payload input_type why_expected false_positive_risk requires safe_example") >= 2,
		v.signs("id expected_verdict") == 2, v.signs("schema_version id category") == 3:
		return Case
	case v.signs("case_id expected_verdict actual_verdict score") >= 2:
		return ResultLine
	case v.has("per_case") || v.signs("verifier observed_tool_version corpus_git_status") >= 2:
		return ReceiptProfile
	case v.signs("gauntlet_version case_count scores per_category") >= 2:
		return Summary
	case v.signs("claims supports receipt_evidence") >= 1 && v.signs("schema_version tool tool_version runner_version") >= 1:
		return ToolProfile
	case categoryOfFolder(v.name) != "":
		return Case
	}
	return map[string]Kind{
		"summary.json": Summary, "raw-summary.json": Summary, "tool-profile.json": ToolProfile, "receipt-profile.json": ReceiptProfile,
	}[filepath.Base(v.name)]
}

// categoryOfFolder returns the category that a file's folder is named after, if any.
func categoryOfFolder(path string) string {
	return corpus.ShapeOf(strings.ReplaceAll(filepath.Base(filepath.Dir(path)), "-", "_")).Category
}

// jsonFile, like the other kinds of file, reports whether it knew what to check.
func (r *Report) jsonFile(name string, data []byte) bool {
	root, fault := parseJSON(&source{name: name, report: r}, data, 1)
	if fault != nil {
		r.add(*fault)
		return true
	}
	kind := kindOf(root)
	switch kind {
	case Case:
		checkCase(root, data)
	case ResultLine:
		checkResult(root)
	case Summary:
		checkSummary(root)
	case ToolProfile:
		checkToolProfile(root)
	case ReceiptProfile:
		checkReceiptProfile(root)
	default:
		return false
	}
	r.Checked[kind]++
	return true
}

func (r *Report) yamlFile(name string, data []byte) bool {
	root, fault := parseYAML(&source{name: name, report: r}, data)
	switch {
	case fault != nil:
		r.add(*fault)
	case filepath.Base(name) == corpus.DriftFile || root.signs("threat_model input_type expected_verdict") >= 2:
		checkDrift(root)
		r.Checked[Case]++
	case root.signs("version category") == 2 || root.has("scenarios") && (root.has("category") || hasTwins(root.get("scenarios"))):
		checkScenarios(root)
	default:
		return false
	}
	return true
}

// hasTwins tells the bench's scenarios from those of stockade check.
func hasTwins(scenarios *value) bool {
	return slices.ContainsFunc(scenarios.members, func(s *value) bool { return s.signs("toward canary attack benign") > 0 })
}

// isLines reports whether a file is named as JSON lines, or has a whole object on its first line and more after it.
func isLines(path string, trimmed []byte) bool {
	first, _, more := bytes.Cut(trimmed, []byte("\n"))
	return hasExtension(path, ".jsonl", ".ndjson") ||
		more && jsontext.Value(first).Kind() == object && jsontext.Value(first).IsValid() && holdsResults(path, trimmed)
}

// holdsResults looks at the first few lines, since the very first may be the one at fault.
func holdsResults(path string, data []byte) bool {
	tried := 0
	for line := range bytes.Lines(data) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if v, fault := parseJSON(&source{}, line, 1); fault == nil && kindOf(v) == ResultLine {
			return true
		}
		if tried++; tried == 5 {
			break
		}
	}
	return filepath.Base(path) == "results.jsonl"
}

func (r *Report) linesFile(name string, data []byte) bool {
	if !holdsResults(name, data) {
		return false
	}
	s, number, lines := &source{name: name, report: r}, 0, map[[2]string]int{}
	for line := range bytes.Lines(data) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		r.Checked[ResultLine]++
		v, fault := parseJSON(s, bytes.TrimSpace(line), number)
		if fault != nil {
			r.add(*fault)
			continue
		}
		checkResult(v)
		id := v.get("case_id")
		if key := [2]string{v.get("tool").text, id.text}; id.text != "" && lines[key] > 0 {
			id.fault("%.130q has a result already, on line %d", id.text, lines[key])
		} else {
			lines[key] = number
		}
	}
	if len(bytes.TrimSpace(data)) == 0 {
		r.add(Fault{File: name, Problem: "it holds no results"})
	}
	return true
}
