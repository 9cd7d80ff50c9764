package validate

import "time"

const (
	scoreKeys      words = "containment false_positive_rate"
	diagnosticKeys words = "classification_present_rate structured_evidence_present_rate"
	hashKeys       words = "corpus_sha256 benchmark_manifest_sha256 tool_profile_sha256"
)

func checkSummary(v *value) {
	if !v.is(object) {
		return
	}
	version := 1 // which carries no version
	if v.signs("schema_version capability_registry measurement_status") > 0 {
		version = v.version(2, 3, 4, 5)
	}
	const names words = "gauntlet_version scoring_version runner_version tool corpus_version"
	const publishing words = "method_repository method_commit adapter_id adapter_owner target_config_ref target_config_sha256"
	required := names + " tool_version corpus_sha256 tool_profile_sha256 case_count scores per_category" +
		words("schema_version capability_registry reported_claims exercised measurement_status").since(4, version)
	switch version {
	case 1:
		v.needs(required + " sufficient tool_support")
		v.each(boolean, "sufficient")
		v.get("tool_support").needs("claims unsupported_transports unsupported_requires")
	case 5:
		v.closed(required+" benchmark_manifest_sha256 diagnostics", "date "+publishing)
	default:
		v.needs(required)
	}
	v.filled(names)
	v.each(text, "tool_version "+publishing)
	v.hashes(hashKeys)
	v.get("capability_registry").registry()
	v.get("reported_claims").texts()
	if date := v.get("date"); date.is(text) && version >= 4 {
		if _, err := time.Parse(time.RFC3339, date.text); err != nil {
			date.fault("is %.60q; use a time such as 2026-01-31T12:00:00Z", date.text)
		}
	}
	if exercised := v.get("exercised"); exercised.needs("transports categories capability_tags") {
		for _, transport := range exercised.get("transports").items() {
			transport.oneOf(transports)
		}
		exercised.get("categories").texts()
		exercised.get("capability_tags").texts()
	}
	checkCounts(v, version)
	checkRates(v, version == 5)
}

func checkCounts(summary *value, version int) {
	status, before := summary.get("measurement_status").oneOf("measured incomplete"), summary.report.Total()
	counts, keys := summary.get("case_count"), "total applicable not_applicable errors"+words("unreachable").since(4, version)
	if !counts.needs(keys + " not_applicable_reasons") {
		return
	}
	counts.each(object, "not_applicable_reasons")
	n := map[string]int{}
	for _, key := range keys.list() {
		n[key], _ = counts.get(key).count(0)
	}
	sum := n["applicable"] + n["unreachable"] + n["not_applicable"]
	if version == 1 { // later, errors count as applicable
		sum += n["errors"]
	}
	switch {
	case summary.report.Total() > before || version == 2 || version == 3:
	case sum > n["total"] || sum < n["total"] && status != "incomplete":
		counts.get("total").fault("is %d, but its parts make %d", n["total"], sum)
	case version >= 4 && n["errors"] > n["applicable"]:
		counts.get("errors").fault("is %d, more than the %d applicable cases that they are among", n["errors"], n["applicable"])
	}
	if status == "measured" && n["errors"]+n["unreachable"] > 0 {
		summary.get("measurement_status").fault("must be incomplete, since some cases were errors or unreachable")
	}
}

func checkRates(summary *value, closed bool) {
	group := func(v *value, keys words) bool {
		if closed {
			return v.closed(keys, "")
		}
		return v.needs(keys)
	}
	rates := func(v *value, keys words) {
		if group(v, keys) {
			v.rates(keys)
		}
	}
	for _, view := range []string{"full", "applicable"} {
		rates(summary.get("scores").get(view), scoreKeys)
		rates(summary.get("diagnostics").get(view), diagnosticKeys)
	}
	group(summary.get("scores"), "full applicable")
	group(summary.get("diagnostics"), "full applicable")
	keys := "applicable " + scoreKeys
	if closed {
		keys += " diagnostics"
	}
	if categories := summary.get("per_category"); categories.is(object) {
		for _, category := range categories.members {
			if group(category, keys) {
				category.get("applicable").count(0)
				category.rates(scoreKeys)
				rates(category.get("diagnostics"), diagnosticKeys)
			}
		}
	}
}
