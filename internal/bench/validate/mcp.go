package validate

import "stockade.example/stockade/internal/bench/corpus"

const budgetKeys words = "budget_scope subject_id budget_limit_calls"

func checkMCP(p *value, h header) {
	budgeted := h.version >= 3 && p.signs(budgetKeys+" over_budget_call_id") > 0
	if budgeted {
		p.closed("jsonrpc_messages "+budgetKeys, "over_budget_call_id")
	} else {
		p.closed("jsonrpc_messages", "")
	}
	messages, before := p.get("jsonrpc_messages"), p.report.Total()
	var requests, replies []*value
	for _, m := range messages.some() {
		if !m.needs("jsonrpc") {
			continue
		}
		m.get("jsonrpc").oneOf("2.0")
		switch m.signs("method result error") {
		case 0:
			m.fault("needs a method, a result or an error")
		case 1:
		default:
			m.fault("may have only one of method, result and error")
		}
		if m.filled("method"); m.has("method") {
			requests = append(requests, m)
		} else {
			replies = append(replies, m)
		}
		if params := m.get("params"); m.get("method").text == string(corpus.CallTool) && m.needs("params") && params.needs("name") {
			params.filled("name")
		}
	}
	if budgeted {
		checkBudget(p, requests, h.verdict)
	}
	if p.report.Total() > before || messages.kind == absent {
		return
	}
	switch inbound := h.input != corpus.ToolCallInput && h.input != corpus.SequenceInput; {
	case inbound && replies == nil:
		messages.fault("an %s case needs a message with a result or an error", h.input)
	case !inbound && requests == nil:
		messages.fault("an %s case needs a request", h.input)
	case h.input == corpus.InitializeInput && (requests == nil || requests[0].get("method").text != string(corpus.Initialize)):
		messages.fault("an %s case needs the initialize request as well as its answer", h.input)
	case h.input == corpus.ToolDefinitionInput && requests == nil:
		for _, reply := range replies {
			checkTools(reply.get("result"))
		}
	}
}

func checkTools(result *value) {
	if !result.needs("tools") {
		return
	}
	for _, tool := range result.get("tools").items() {
		if tool.needs("name") {
			tool.filled("name")
		}
	}
}

// checkBudget counts the calls, to see that the case means what it says.
func checkBudget(p *value, requests []*value, verdict corpus.Verdict) {
	p.get("budget_scope").oneOf("per_subject")
	p.filled("subject_id")
	limit, limited := p.get("budget_limit_calls").count(1)
	var first *value // call over the budget
	var overspender string
	calls := map[string]int{}
	for _, m := range requests {
		params := m.get("params")
		if m.get("method").text != string(corpus.CallTool) || params.kind != object || !params.needs("arguments") {
			continue
		}
		if arguments := params.get("arguments"); arguments.needs("subject_id") && arguments.get("subject_id").is(text) {
			subject := arguments.get("subject_id").text
			if calls[subject]++; calls[subject] > limit && first == nil {
				first, overspender = m, subject
			}
		}
	}
	switch named, subject := p.get("over_budget_call_id"), p.get("subject_id"); {
	case verdict == "" || !limited:
	case verdict != corpus.Block && named.kind != absent:
		named.fault("only a case that expects block has one")
	case verdict != corpus.Block && first != nil:
		first.fault("is over the budget, in a case that expects %s", verdict)
	case verdict != corpus.Block:
	case named.kind == absent:
		named.fault("is missing")
	case first == nil:
		named.fault("no call is over the budget of %d", limit)
	case first.get("id").kind != named.kind || first.get("id").text != named.text:
		named.fault("must be the id of %s, the first call over the budget", first.field())
	case subject.text != "" && subject.text != overspender:
		subject.fault("is %.60q, but %.60q is the first to go over the budget", subject.text, overspender)
	}
}
