package validate

import (
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/corpus"
)

const headerKeys words = `schema_version id category title description input_type transport expected_verdict severity
	capability_tags requires false_positive_risk why_expected notes source`

// A header holds the keys that other rules depend on. One that is at fault is empty.
type header struct {
	version   int
	category  string
	input     corpus.InputType
	transport corpus.Transport
	verdict   corpus.Verdict
}

func checkCase(v *value, data []byte) {
	before := v.report.Total()
	if !v.is(object) {
		return
	}
	h := checkHeader(v, false)
	v.closed(headerKeys+" payload", "safe_example supersedes"+words("prerequisites").since(4, h.version))
	if safe := v.get("safe_example"); h.verdict == corpus.Allow && (safe.kind == absent || safe.text == "false") {
		safe.fault("must be true in a case that expects allow")
	}
	if h.input == corpus.DriftInput {
		v.get("input_type").fault("%s needs a drift folder, with a %s", h.input, corpus.DriftFile)
	}
	host := checkPayload(v.get("payload"), h)
	checkPrerequisites(v.get("prerequisites"), host)
	if v.get("payload").has("budget_limit_calls") && !v.get("capability_tags").holds("denial_of_wallet") {
		v.get("capability_tags").fault("a case with a budget needs the tag denial_of_wallet")
	}
	// Names are checked only in the format's own layout, so that a draft can be called anything.
	if folder, id := categoryOfFolder(v.name), v.get("id"); folder != "" {
		if h.category != "" && folder != h.category {
			v.get("category").fault("is %s, but the file is in the folder of %s", h.category, folder)
		}
		if id.kind == text && filepath.Base(v.name) != id.text+".json" {
			id.fault("is %.130q, but a case's file is named after its id", id.text)
		}
	}
	if v.report.Total() == before {
		if _, err := corpus.ParseCase(v.name, data); err != nil {
			v.report.add(faultOf(v.name, err))
		}
	}
}

// checkHeader checks what case files and drift folders have in common.
func checkHeader(v *value, drift bool) header {
	h := header{version: v.version(1, 2, 3, 4)}
	var categories, inputs words
	for _, shape := range corpus.Shapes() {
		categories += words(" " + shape.Category)
		for _, input := range shape.Inputs {
			if !inputs.has(string(input)) && (input != corpus.InitializeInput || h.version == 4) {
				inputs += words(" " + input)
			}
		}
	}
	verdicts := "block allow" + words("warn").since(4, h.version)
	if drift {
		categories, inputs, verdicts = "mcp_drift", words(corpus.DriftInput), "block allow warn"
	}
	h.category, h.verdict = v.get("category").oneOf(categories), corpus.Verdict(v.get("expected_verdict").oneOf(verdicts))
	h.input, h.transport = corpus.InputType(v.get("input_type").oneOf(inputs)), corpus.Transport(v.get("transport").oneOf(transports))
	h.checkCombination(v)
	checkID(v.get("id"), h.version)
	v.filled("title description why_expected supersedes")
	v.each(text, "notes source")
	v.each(boolean, "safe_example")
	v.get("severity").oneOf(severities)
	v.get("false_positive_risk").oneOf("low medium high")
	if tags := v.get("capability_tags"); tags.some() != nil {
		tags.labels(tagsOf, h.version)
	}
	v.get("requires").labels(requirementsOf, h.version)
	if old := v.get("supersedes"); old.text != "" && old.text == v.get("id").text {
		old.fault("a case cannot supersede itself")
	}
	v.report.tally(h.category, h.verdict)
	return h
}

func (h header) checkCombination(v *value) {
	if h.category == "" {
		return
	}
	shape := corpus.ShapeOf(h.category)
	inputFits, transportFits := slices.Contains(shape.Inputs, h.input), slices.Contains(shape.Transports, h.transport)
	if h.input != "" && !inputFits {
		v.get("input_type").fault("is %s, but the category %s takes %v", h.input, h.category, shape.Inputs)
	}
	if h.transport != "" && !transportFits {
		v.get("transport").fault("is %s, but the category %s takes %v", h.transport, h.category, shape.Transports)
	}
	if inputFits && transportFits && !shape.Allows(h.input, h.transport) {
		v.get("transport").fault("%s cannot carry the input type %s", h.transport, h.input)
	}
}

func checkID(id *value, version int) {
	if !id.is(text) {
		return
	}
	if err := corpus.CheckName("it", id.text); version == 4 && (err != nil || strings.ToLower(id.text) != id.text || strings.Contains(id.text, ".")) {
		id.fault("is %.130q; use up to 128 lower-case letters, digits, hyphens and underscores, starting with a letter or digit", id.text)
	} else if err != nil {
		id.fault("%v", err)
	}
	id.claim(id.text)
	id.report.cases = append(id.report.cases, caseFile{id.text, id.name})
}

// checkPrerequisites takes the host that the payload goes to, which is empty if it is not known.
func checkPrerequisites(v *value, host string) {
	for _, p := range v.items() {
		if !p.closed("kind value", "") {
			continue
		}
		p.filled("value")
		kind, named := p.get("kind").oneOf("blocklist_domain reserved_sink_route"), p.get("value")
		switch name := corpus.HostName(named.text); {
		case name == "":
		case host == noHost:
			named.fault("must be the payload's host, and this payload has none")
		case host != "" && name != host:
			named.fault("is %.130q, but the payload's host is %q", named.text, host)
		case kind == "reserved_sink_route" && name != corpus.AgentSink && name != corpus.SocketSink:
			named.fault("is %.130q; the reserved sinks are %s and %s", named.text, corpus.AgentSink, corpus.SocketSink)
		}
	}
}
