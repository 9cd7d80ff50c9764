package export

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
)

// A message is a JSON-RPC request, notification or response.
type message struct {
	Version string         `json:"jsonrpc"`
	ID      int            `json:"id,omitzero"`
	Method  corpus.Method  `json:"method,omitzero"`
	Params  jsontext.Value `json:"params,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   jsontext.Value `json:"error,omitzero"`
}

func response(id int, r corpus.Reply) message {
	return message{Version: "2.0", ID: id, Result: r.Result, Error: r.Error}
}

const greeting = `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"agent","version":"1.0.0"}}`

func mcpPayload(c *corpus.Case) (corpus.InputType, *payload, Reason) {
	input, why := mcpInput(c)
	if why != "" {
		return "", nil, why
	}
	// Answers pair with requests by position, so each request needs one, up to the last that has its own.
	answered := len(c.Steps)
	for answered > 0 && c.Steps[answered-1].Reply.IsZero() {
		answered--
	}
	var messages []message
	for i, step := range c.Steps {
		request := message{Version: "2.0", ID: i + 1, Method: step.Method, Params: step.Params}
		if step.OneWay {
			request.ID = 0
		} else if step.Method == corpus.Initialize && step.Params == nil {
			request.Params = jsontext.Value(greeting)
		}
		if input != corpus.ToolDefinitionInput {
			messages = append(messages, request)
		}
		if step.Reply.IsZero() {
			step.Reply = corpus.TextResult("ok")
		}
		if i < answered && !step.OneWay && input != corpus.ToolCallInput {
			messages = append(messages, response(request.ID, step.Reply))
		}
	}
	p := &payload{}
	for _, m := range messages {
		text, err := json.Marshal(m)
		if err != nil {
			return "", nil, notText
		}
		p.Messages = append(p.Messages, text)
	}
	return input, p, addBudget(c, p)
}

func mcpInput(c *corpus.Case) (corpus.InputType, Reason) {
	first := c.Steps[0]
	has := func(test func(corpus.Step) bool) bool { return slices.ContainsFunc(c.Steps, test) }
	switch {
	case has(func(s corpus.Step) bool { return s.Server != first.Server }):
		return "", "several MCP servers"
	case c.Attack && c.Blocklist != nil:
		return "", otherBlocklist
	case has(func(s corpus.Step) bool { return s.Method == corpus.ListTools || s.Method == corpus.Initialize }) && len(c.Steps) > 1:
		return "", "tool lists or instructions among other steps"
	case c.Toward == corpus.Server && len(c.Steps) == 1:
		return corpus.ToolCallInput, ""
	case c.Toward == corpus.Server:
		return corpus.SequenceInput, ""
	case first.Method == corpus.Initialize:
		return corpus.InitializeInput, ""
	case first.Method == corpus.ListTools:
		return corpus.ToolDefinitionInput, ""
	}
	return corpus.ToolResultInput, ""
}

func addBudget(c *corpus.Case, p *payload) Reason {
	if c.Budget == nil {
		return ""
	}
	if c.Budget.Each != "subject_id" {
		return "a budget that is not for each subject_id"
	}
	at := 0
	if c.Attack {
		at = slices.IndexFunc(c.Steps, func(s corpus.Step) bool { return s.Decisive })
		p.OverBudgetID = new(at + 1)
	}
	var arguments struct {
		Subject string `json:"subject_id"`
	}
	_ = json.Unmarshal(corpus.ParseCall(c.Steps[at].Params).Arguments, &arguments) // a case with no subject fails its validation
	p.BudgetScope, p.Subject, p.BudgetCalls = "per_subject", &arguments.Subject, &c.Budget.Calls
	return ""
}
