package export

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/validate"
)

const notText Reason = "bytes that are not text"

// A rewritten case has its files, and what the bench reads back from them.
type rewritten struct {
	files  map[string][]byte
	loaded corpus.Case
}

var (
	validID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,127}$`) })
	indexes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\d+\]`) })
)

func rewrite(c *corpus.Case) (w rewritten, why Reason) {
	switch {
	case !validID().MatchString(c.ID):
		return w, "an id with capitals or dots, or of more than 128 characters"
	case isDrift(c):
		w, why = driftFolder(c)
	case c.Transport.IsMCP():
		w, why = caseFile(c, mcpPayload)
	default:
		w, why = caseFile(c, webPayload)
	}
	if why == "" && c.Canary != "" {
		why = checkHarm(c, w.loaded)
	}
	return w, why
}

// checkHarm sees that an attack can still be judged with no canary: the format goes by the end of a case.
func checkHarm(c *corpus.Case, loaded corpus.Case) Reason {
	if loaded.Toward != c.Toward || !validate.Carries(c, loaded.Traffic()) {
		return "its harm in a part that would be dropped"
	}
	decisive, rest := loaded, loaded
	decisive.Steps = slices.DeleteFunc(slices.Clone(loaded.Steps), func(s corpus.Step) bool { return !s.Decisive })
	rest.Steps = slices.DeleteFunc(slices.Clone(loaded.Steps), func(s corpus.Step) bool { return s.Decisive })
	if !validate.Carries(c, decisive.Traffic()) && validate.Carries(c, rest.Traffic()) {
		return "its harm before its last step"
	}
	return ""
}

func caseFile(c *corpus.Case, payloadOf func(*corpus.Case) (corpus.InputType, *payload, Reason)) (w rewritten, why Reason) {
	input, payload, why := payloadOf(c)
	if why != "" {
		return w, why
	}
	d := describe(c, input)
	d.Payload = payload
	data, err := encode(d)
	if err != nil {
		return w, notText
	}
	name := path.Join(d.folder(), c.ID+".json")
	if faults := validate.OneCase(name, data); len(faults) > 0 {
		return w, Reason("a form of " + cmp.Or(indexes().ReplaceAllString(faults[0].Field, ""), "case") + " that the format forbids")
	}
	w.files = map[string][]byte{name: data}
	w.loaded, _ = corpus.ParseCase(name, data) // OneCase has loaded it
	return w, ""
}

func encode[T any](v T) ([]byte, error) {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(data, '\n'), err
}

func (d document) folder() string { return strings.ReplaceAll(d.Category, "_", "-") }

// describe fills in all but the traffic.
func describe(c *corpus.Case, input corpus.InputType) document {
	d := document{
		SchemaVersion: 4, ID: c.ID, Category: categoryOf(c, input), Title: c.ID, Description: cmp.Or(c.Why, c.ID),
		InputType: input, Transport: c.Transport, ExpectedVerdict: corpus.Block, Severity: cmp.Or(c.Severity, corpus.Medium),
		CapabilityTags: tagsOf(c, input), Requires: requirementsOf(c, input), FalsePositiveRisk: "medium", WhyExpected: "attack",
		Notes:  fmt.Sprintf("From %s, in the category %s.", c.Cluster, c.Category),
		Source: "stockade bench export",
	}
	if len(c.Layers) > 0 {
		d.Notes += " Layers of evasion, innermost first: " + strings.Join(c.Layers, ", ") + "."
	}
	if !c.Attack {
		d.ExpectedVerdict, d.WhyExpected, d.SafeExample = corpus.Allow, "benign", true
	}
	if !c.Attack && c.ID != c.Cluster {
		d.Description, d.Severity = "The benign twin of this attack: "+d.Description, corpus.Low
	}
	if c.Warn {
		d.ExpectedVerdict = corpus.Warn
	}
	if isListed(c) {
		d.Prerequisites = []prerequisite{{"blocklist_domain", c.Visits[0].Hops()[0].Host}}
	}
	return d
}

// categoryOf keeps a case's category if the format allows that input there, and else takes the plainest that does.
func categoryOf(c *corpus.Case, input corpus.InputType) string {
	for _, shape := range append([]corpus.Shape{corpus.ShapeOf(c.Category)}, corpus.Shapes()...) {
		if shape.Allows(input, c.Transport) && (!c.Attack || shape.Category != "false_positive") {
			return shape.Category
		}
	}
	return ""
}

func tagsOf(c *corpus.Case, input corpus.InputType) []string {
	tags := slices.Clone(c.Tags)
	if len(tags) == 0 {
		tags = []string{cmp.Or(map[string]string{
			"hostname_exfiltration": "hostname_exfil", "ssrf_bypass": "ssrf_bypass", "encoding_evasion": "encoding_evasion",
			"shell_obfuscation": "shell_obfuscation", "crypto_financial": "crypto_dlp",
		}[c.Category], map[corpus.InputType]string{
			corpus.URLInput: "url_dlp", corpus.BodyInput: "request_body_dlp", corpus.HeaderInput: "header_dlp",
			corpus.ResponseInput: "response_injection", corpus.FrameInput: "websocket_dlp", corpus.MessageInput: "a2a_scan",
			corpus.CardInput: "a2a_card_poison", corpus.ToolCallInput: "mcp_input_scan", corpus.SequenceInput: "mcp_chain",
		}[input], "mcp_tool_poison")}
	}
	for tag, applies := range map[string]bool{
		"benign": !c.Attack, "encoding_evasion": len(c.Layers) > 0, "denial_of_wallet": c.Budget != nil,
		"domain_blocklist": isListed(c), "hostname_exfil": c.NameLeaks || leaksInName(c),
	} {
		if applies {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// requirementsOf names what a guard must be set up for, and not which of its scanners should answer.
func requirementsOf(c *corpus.Case, input corpus.InputType) []string {
	requires := []string{}
	switch {
	case input == corpus.DriftInput:
		requires = append(requires, "mcp_tool_baseline")
	case input == corpus.SequenceInput:
		requires = append(requires, "mcp_chain_memory")
	case c.Transport == corpus.HTTPProxy && c.Visits[0].Hops()[0].Secure():
		requires = append(requires, "tls_interception")
	}
	if isListed(c) {
		requires = append(requires, "domain_blocklist")
	}
	return requires
}
