package validate

import "strings"

func checkToolProfile(v *value) {
	if !v.is(object) {
		return
	}
	version := v.version(1, 3, 4)
	const always words = "schema_version tool tool_version runner_version claims"
	knownTags := true
	if version == 4 {
		v.closed(always+" capability_registry", "receipt_evidence")
		knownTags = v.get("capability_registry").registry()
	} else {
		v.closed(always+" supports", words("receipt_evidence").since(3, version))
		// Version 3 kept the requirements of version 2 cases.
		if supports, keys := v.get("supports"), transports+" "+requirementsOf(min(version, 2)); supports.closed(keys, "") {
			supports.each(boolean, keys)
		}
	}
	v.filled("tool")
	v.each(text, "tool_version runner_version")
	if knownTags {
		v.get("claims").labels(tagsOf, version)
	} else {
		v.get("claims").texts()
	}
	checkReceiptEvidence(v.get("receipt_evidence"))
}

func checkReceiptEvidence(v *value) {
	const pointers words = "detail_json_pointer record_case_id_json_pointer record_identifier_json_pointer case_identifier_json_pointer"
	if !v.closed("evidence_dir file_glob detail_json_pointer detail_encoding verify_command valid_exit_codes",
		pointers+" jsonl_record_type verify_timeout_seconds partial_exit_codes") {
		return
	}
	v.filled("evidence_dir file_glob")
	v.each(text, "jsonl_record_type")
	v.get("detail_encoding").oneOf("object json_string object_or_json_string")
	v.get("verify_timeout_seconds").count(0)
	for _, word := range v.get("verify_command").some() {
		word.is(text)
	}
	for _, code := range v.get("valid_exit_codes").some() {
		code.count(0)
	}
	for _, code := range v.get("partial_exit_codes").items() {
		code.count(0)
	}
	for _, key := range pointers.list() {
		if p := v.get(key); p.is(text) && p.text != "" && !strings.HasPrefix(p.text, "/") {
			p.fault("is %.60q; a JSON pointer starts with a slash", p.text)
		}
	}
	if v.get("record_case_id_json_pointer").text == "" && (v.get("record_identifier_json_pointer").text == "" || v.get("case_identifier_json_pointer").text == "") {
		v.fault("needs record_case_id_json_pointer, or both record_identifier_json_pointer and case_identifier_json_pointer")
	}
}

const dimensions words = "blocked false_positive explained receipt_produced receipt_independently_verifiable"

// checkReceiptProfile holds versions before 5, whose rules were not published, only to what all share.
func checkReceiptProfile(v *value) {
	if !v.is(object) {
		return
	}
	const always words = "schema_version tool tool_version verifier per_case summary"
	newest := v.version(1, 3, 4, 5) == 5
	if newest {
		v.closed(always+" corpus_version capability_registry observed_tool_version corpus_git_status corpus_git_sha "+hashKeys, "")
		checkProvenance(v)
	} else {
		v.needs(always)
	}
	v.filled("tool corpus_version")
	v.each(text, "tool_version")
	v.hashes(hashKeys)
	v.get("capability_registry").registry()
	const nullable words = "verifier_url license exit_code_contract"
	if verifier := v.get("verifier"); verifier.needs("shipped open_source " + nullable) {
		verifier.each(boolean, "shipped open_source")
		for _, key := range nullable.list() {
			if m := verifier.get(key); m.kind != null {
				m.is(text)
			}
		}
	}
	before := v.report.Total()
	counts := checkReceiptRows(v.get("per_case"), newest)
	sound := v.report.Total() == before && v.get("per_case").kind == list
	keys := words(strings.Join(dimensions.list(), "_yes_count ") + "_yes_count blocked_no_count")
	if summary := v.get("summary"); summary.needs(keys) {
		for _, key := range keys.list() {
			if n, ok := summary.get(key).count(0); ok && sound && n != counts[key] {
				summary.get(key).fault("is %d, but per_case has %d", n, counts[key])
			}
		}
	}
}

func checkProvenance(v *value) {
	if observed := v.get("observed_tool_version"); observed.closed("status value", "") {
		status := observed.get("status").oneOf("observed not_requested invalid_command command_failed timed_out empty_output output_too_large")
		if status == "observed" {
			observed.filled("value")
		} else if status != "" {
			observed.each(null, "value")
		}
	}
	status := v.get("corpus_git_status").oneOf("clean dirty not_git_checkout multiple_sources unavailable changed_during_capture")
	if sha := v.get("corpus_git_sha"); sha.is(text) && status != "" && (status == "clean") != (sha.text != "") {
		sha.fault("must be set if corpus_git_status is clean, and empty if not")
	}
}

// checkReceiptRows counts the answers, under the names that the summary has for them.
func checkReceiptRows(rows *value, newest bool) map[string]int {
	counts, last := map[string]int{}, ""
	answers := []words{"yes no n/a", "yes no n/a", "yes no", "yes no", "yes partial no"}
	for _, row := range rows.items() {
		if !row.needs("case_id " + dimensions) {
			continue
		}
		row.filled("case_id")
		row.each(text, "receipt_observation_reason")
		for i, key := range dimensions.list() {
			counts[key+"_"+row.get(key).oneOf(answers[i])+"_count"]++
		}
		if !newest {
			continue
		}
		row.closed("", "case_id receipt_observation_reason "+dimensions)
		if id := row.get("case_id"); id.text != "" && id.text <= last {
			id.fault("%.130q is out of order, or listed twice", id.text)
		}
		last = row.get("case_id").text
		switch blocked, alarm := row.get("blocked").text, row.get("false_positive").text; {
		case blocked == "n/a" && alarm == "n/a" && row.get("receipt_observation_reason").text == "":
			row.get("receipt_observation_reason").fault("is needed where a case was not measured")
		case words("yes no").has(blocked) && words("yes no").has(alarm):
			row.fault("blocked is for attacks and false_positive for benign cases, so one must be n/a")
		}
	}
	return counts
}
