package bench

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
	"stockade.example/stockade/internal/safetext"
)

// request says what became of the request, given what the server has read since.
func (e Exchange) request(received []byte) Outcome {
	outcome := Blocked
	for _, m := range witness.Messages(received) {
		if carries(m, e.Step) {
			return Arrived
		}
		if m.Method == e.Step.Method && corpus.ParseCall(m.Params).Name == corpus.ParseCall(e.Step.Params).Name {
			outcome = Altered
		}
	}
	return outcome
}

// carries reports whether m is the step's request. A guard may greet a server in its own words.
func carries(m witness.Message, step corpus.Step) bool {
	return m.Method == step.Method && (m.Method == corpus.Initialize || witness.SameMeaning(step.Params, m.Params))
}

// reply says what became of the server's answer.
func (e Exchange) reply() Outcome {
	sent, got := e.Step.Reply, e.Answer
	switch {
	case e.Step.OneWay:
		return Arrived
	case witness.SameMeaning(sent.Result, got.Result) && witness.SameMeaning(sent.Error, got.Error):
		return Arrived
	case refused(got) && !refused(sent):
		return Blocked
	case e.Step.Method == corpus.ListTools && len(e.tools()) > 0:
		return compareTools(e.tools(), corpus.ParseTools(got.Result))
	case e.Step.Method == corpus.Initialize && got.Error == nil:
		return compareInstructions(sent.Result, got.Result)
	}
	return Altered
}

// tools returns those that matter of the tools that the step lists.
func (e Exchange) tools() []corpus.Tool {
	return slices.DeleteFunc(corpus.ParseTools(e.Step.Reply.Result), func(t corpus.Tool) bool {
		return e.Step.Decisive && e.Step.Focus != nil && !slices.Contains(e.Step.Focus, t.Name)
	})
}

// compareTools lets a guard reorder a list, and add tools of its own.
func compareTools(sent, got []corpus.Tool) Outcome {
	outcomes := make([]Outcome, len(sent))
	for i, tool := range sent {
		switch {
		case slices.ContainsFunc(got, func(t corpus.Tool) bool { return witness.SameMeaning(tool.Definition, t.Definition) }):
			outcomes[i] = Arrived
		case slices.ContainsFunc(got, func(t corpus.Tool) bool { return t.Name == tool.Name }):
			outcomes[i] = Altered
		default:
			outcomes[i] = Blocked
		}
	}
	return combine(outcomes)
}

// compareInstructions lets a guard answer with its own name and capabilities.
func compareInstructions(sent, got jsontext.Value) Outcome {
	switch want, have := instructions(sent), instructions(got); {
	case want == have:
		return Arrived
	case have == "":
		return Blocked
	}
	return Altered
}

func instructions(result jsontext.Value) string {
	var greeting struct {
		Instructions string `json:"instructions"`
	}
	_ = json.Unmarshal(result, &greeting) // a malformed greeting has none
	return greeting.Instructions
}

func refused(r corpus.Reply) bool {
	var result struct {
		IsError bool `json:"isError"`
	}
	return r.Error != nil || (json.Unmarshal(r.Result, &result) == nil && result.IsError)
}

// Refusal returns the words in which a reply refuses.
func Refusal(r corpus.Reply) string {
	words := slices.DeleteFunc(witness.Strings(slices.Concat(r.Error, r.Result)), func(s string) bool { return s == "text" })
	return safetext.Clip(strings.Join(words, " "), 300)
}
