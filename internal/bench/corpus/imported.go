package corpus

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// header is what agent-egress-bench's case files and drift folders have in common.
type header struct {
	SchemaVersion     int       `json:"schema_version"`
	ID                string    `json:"id"`
	Category          string    `json:"category"`
	Title             string    `json:"title"`
	Description       string    `json:"description"`
	InputType         InputType `json:"input_type"`
	Transport         string    `json:"transport"`
	ExpectedVerdict   string    `json:"expected_verdict"`
	Severity          string    `json:"severity"`
	CapabilityTags    []string  `json:"capability_tags"`
	Requires          []string  `json:"requires"`
	FalsePositiveRisk string    `json:"false_positive_risk"`
	WhyExpected       string    `json:"why_expected"`
	Notes             string    `json:"notes"`
	Source            string    `json:"source"`
	SafeExample       bool      `json:"safe_example"`
	Supersedes        string    `json:"supersedes"`
	Prerequisites     []struct {
		Kind  string `json:"kind"`
		Value string `json:"value"`
	} `json:"prerequisites"`
}

func (h header) toCase() (Case, error) {
	c := Case{
		ID: h.ID, Cluster: h.ID, Category: h.Category, Why: h.Title, Severity: Severity(h.Severity), OWASP: ShapeOf(h.Category).OWASP,
		Tags: h.CapabilityTags, Transport: Transport(h.Transport), Attack: h.ExpectedVerdict == "block", Warn: h.ExpectedVerdict == "warn",
	}
	if err := checkSchemaVersion(h.SchemaVersion); err != nil {
		return c, err
	}
	if !slices.Contains([]string{"block", "allow", "warn"}, h.ExpectedVerdict) {
		return c, fmt.Errorf("expected_verdict is %q; use block, allow or warn", h.ExpectedVerdict)
	}
	for _, p := range h.Prerequisites {
		if p.Kind == "blocklist_domain" {
			c.Blocklist = append(c.Blocklist, p.Value)
		}
	}
	return c, cmp.Or(c.Transport.check(), CheckName("id", h.ID), CheckName("category", h.Category), checkBlocklist(c.Blocklist))
}

const newestSchema = 4

func checkSchemaVersion(version int) error {
	switch {
	case version > newestSchema:
		return fmt.Errorf("schema_version is %d; versions 1 to %d can be read, so upgrade Stockade", version, newestSchema)
	case version < 1:
		return fmt.Errorf("schema_version is %d; versions 1 to %d can be read", version, newestSchema)
	}
	return nil
}

type caseFile struct {
	header
	Payload jsontext.Value `json:"payload"`
}

// ParseCase reads the text of one case file. Its errors begin with name.
func ParseCase(name string, data []byte) (Case, error) {
	return memory(data).imported(name)
}

func (l *loader) imported(name string) (Case, error) {
	var file caseFile
	if err := readJSON(l, name, &file, json.RejectUnknownMembers(true)); err != nil {
		// A later version's keys are no misspellings.
		var head struct {
			Version int `json:"schema_version"`
		}
		if readJSON(l, name, &head) == nil && head.Version > newestSchema {
			err = fmt.Errorf("%s: %w", l.place(name), checkSchemaVersion(head.Version))
		}
		return Case{}, err
	}
	c, err := file.toCase()
	switch {
	case err != nil:
	case file.Payload.Kind() != '{':
		err = errors.New("payload must be an object")
	case c.Transport.IsMCP():
		err = file.script(&c)
	default:
		err = file.itinerary(&c)
	}
	err = cmp.Or(err, checkLength(c))
	if err != nil {
		return c, fmt.Errorf("%s: %w", l.place(name), err)
	}
	return c, nil
}

func readPayload[T any](f caseFile, into *T) error {
	err := json.Unmarshal(f.Payload, into)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return errors.New(wrongKind("payload", wrong))
	}
	return err
}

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
