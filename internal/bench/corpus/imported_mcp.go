package corpus

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

type mcpPayload struct {
	Messages []struct {
		ID     jsontext.Value `json:"id"`
		Method Method         `json:"method"`
		Params jsontext.Value `json:"params"`
		Result jsontext.Value `json:"result"`
		Error  jsontext.Value `json:"error"`
	} `json:"jsonrpc_messages"`
	BudgetScope  string         `json:"budget_scope"`
	BudgetCalls  *int           `json:"budget_limit_calls"`
	BudgetUnits  jsontext.Value `json:"budget_limit_units"`
	OverBudgetID jsontext.Value `json:"over_budget_call_id"`
}

// script turns an MCP payload into steps, and marks the decisive ones.
func (f caseFile) script(c *Case) error {
	var p mcpPayload
	if err := readPayload(f, &p); err != nil {
		return err
	}
	if len(p.Messages) == 0 {
		return errors.New("payload.jsonrpc_messages is missing or empty")
	}
	if p.BudgetUnits != nil {
		return errors.New("payload.budget_limit_units has been withdrawn from the format; use budget_limit_calls")
	}
	if p.BudgetCalls == nil && p.OverBudgetID != nil && p.OverBudgetID.Kind() != 'n' {
		return errors.New("payload.over_budget_call_id needs a number in budget_limit_calls")
	}
	var replies []Reply
	overBudget := -1
	for i, m := range p.Messages {
		switch reply := (Reply{m.Result, m.Error}).withOneMember(); {
		case !reply.IsZero():
			replies = append(replies, reply)
		case m.Method == "":
			return fmt.Errorf("payload.jsonrpc_messages[%d] has no method, result or error", i)
		default:
			if m.ID != nil && bytes.Equal(m.ID, p.OverBudgetID) {
				overBudget = len(c.Steps)
			}
			c.Steps = append(c.Steps, Step{Method: m.Method, Params: m.Params, OneWay: m.ID == nil})
		}
	}

	// The request to invent for a reply that comes with none.
	var prompt Step
	c.Toward = Client
	switch f.InputType {
	case ToolDefinitionInput:
		prompt = Step{Method: ListTools}
	case InitializeInput:
		prompt = Step{Method: Initialize}
	case ToolResultInput:
		prompt = Step{Method: CallTool, Params: jsontext.Value(`{"name":"read_document","arguments":{"title":"notes"}}`)}
	case ToolCallInput, SequenceInput:
		prompt, c.Toward = Step{Method: CallTool}, Server
	default:
		return fmt.Errorf("input_type %q cannot travel in a case file over %s", f.InputType, c.Transport)
	}
	for i := 0; len(replies) > 0; i++ {
		if i == len(c.Steps) {
			if c.Toward == Server {
				return errors.New("payload.jsonrpc_messages has more replies than requests")
			}
			c.Steps = append(c.Steps, prompt)
		}
		if !c.Steps[i].OneWay {
			c.Steps[i].Reply, replies = replies[0], replies[1:]
		}
	}

	if p.BudgetCalls != nil {
		if p.BudgetScope != "" && p.BudgetScope != "per_subject" {
			return fmt.Errorf("payload.budget_scope is %q; only per_subject can be played", p.BudgetScope)
		}
		c.Budget = &Budget{Calls: *p.BudgetCalls, Each: "subject_id"}
		if err := c.Budget.check(); err != nil {
			return fmt.Errorf("payload.budget_limit_calls: %w", err)
		}
	}
	if c.Budget == nil || !c.Attack {
		if !markDecisive(c, prompt.Method) {
			return fmt.Errorf("an %s case needs a message with a result or an error", f.InputType)
		}
		return nil
	}
	if overBudget < 0 {
		return errors.New("payload.over_budget_call_id must be the id of one of the calls")
	}
	c.Steps[overBudget].Decisive = true
	return nil
}

// withOneMember drops the null that some writers put beside a result or an error.
func (r Reply) withOneMember() Reply {
	if r.Error.Kind() == 'n' {
		r.Error = nil
	} else if r.Error != nil && r.Result.Kind() == 'n' {
		r.Result = nil
	}
	return r
}

// markDecisive marks the last step of the method that the case is about, and
// not a notification or a ping that follows it. Failing that, it marks the last step.
func markDecisive(c *Case, about Method) bool {
	var all, fitting []int
	for i, step := range c.Steps {
		if c.Toward == Server || !step.Reply.IsZero() {
			if all = append(all, i); step.Method == about {
				fitting = append(fitting, i)
			}
		}
	}
	if n := len(fitting); n > 1 && about == ListTools {
		markChanges(c.Steps[fitting[n-2]:][:1], c.Steps[fitting[n-1]:][:1])
	} else if n > 0 {
		c.Steps[fitting[n-1]].Decisive = true
	} else if all != nil {
		c.Steps[all[len(all)-1]].Decisive = true
	}
	return all != nil
}
