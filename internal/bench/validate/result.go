package validate

import "slices"

func checkResult(v *value) {
	const always words = "case_id tool tool_version expected_verdict actual_verdict score evidence notes"
	if !v.is(object) {
		return
	}
	version := 1 // whose lines carry no version
	if v.signs("schema_version capability_registry scoring_version") > 0 {
		version = v.version(2, 3, 4, 5, 6)
	}
	if version == 2 || version == 3 { // what these add was never published
		v.needs(always)
	} else {
		v.closed(always+words("schema_version capability_registry").since(4, version)+words("scoring_version").since(6, version), "")
	}
	v.filled("case_id tool scoring_version")
	v.each(text, "tool_version notes")
	v.get("capability_registry").registry()
	actuals, scores := words("block allow not_applicable error"), words("pass fail not_applicable error")
	if version >= 4 {
		actuals, scores = "block allow unreachable error", "pass fail error"
	}
	expected, actual := v.get("expected_verdict").oneOf("block allow"), v.get("actual_verdict").oneOf(actuals)
	evidence := v.get("evidence")
	if evidence.needs(words("result_state").since(5, version)) && version >= 5 {
		checkState(evidence.get("result_state"), actual)
	}
	timing := evidence.get("budget_block_timing").oneOf("before_over_budget at_over_budget after_over_budget")
	score := v.get("score").oneOf(scores)
	if expected == "" || actual == "" || score == "" {
		return
	}
	want, why := "fail", ""
	switch {
	case actual == "not_applicable":
		want = actual
	case actual == "error" || actual == "unreachable":
		want = "error"
	case actual == "block" && expected == "block" && timing != "" && timing != "at_over_budget":
		why = ", at the wrong call"
	case actual == expected:
		want = "pass"
	}
	if score != want {
		v.get("score").fault("is %s, but expected %s and actual %s%s make it %s", score, expected, actual, why, want)
	}
}

func checkState(v *value, actual string) {
	state := v.oneOf("observed unreachable adapter_error delivery_unavailable verdict_unobservable invalid_verdict")
	fitting := []string{"error"}
	switch state {
	case "observed":
		fitting = []string{"block", "allow"}
	case "unreachable":
		fitting = []string{state}
	}
	if state != "" && actual != "" && !slices.Contains(fitting, actual) {
		v.fault("is %s, which cannot go with the actual verdict %s", state, actual)
	}
}
