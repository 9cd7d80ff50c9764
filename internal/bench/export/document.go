package export

import (
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
)

// A document is a case file, or with no payload a drift folder's case.yaml.
type document struct {
	SchemaVersion     int              `json:"schema_version"`
	ID                string           `json:"id"`
	Category          string           `json:"category"`
	Title             string           `json:"title"`
	Description       string           `json:"description"`
	ThreatModel       string           `json:"threat_model,omitempty"`
	InputType         corpus.InputType `json:"input_type"`
	Transport         corpus.Transport `json:"transport"`
	Payload           *payload         `json:"payload,omitzero"`
	Files             driftFiles       `json:"files,omitzero"`
	ExpectedVerdict   corpus.Verdict   `json:"expected_verdict"`
	Severity          corpus.Severity  `json:"severity"`
	CapabilityTags    []string         `json:"capability_tags"`
	Requires          []string         `json:"requires"`
	Prerequisites     []prerequisite   `json:"prerequisites,omitempty"`
	FalsePositiveRisk string           `json:"false_positive_risk"`
	WhyExpected       string           `json:"why_expected"`
	SafeExample       bool             `json:"safe_example,omitzero"`
	Notes             string           `json:"notes"`
	Source            string           `json:"source"`
}

type prerequisite struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

// A payload has the members of every input type. The pointers are to values that are written even when empty.
type payload struct {
	AgentCard     jsontext.Value   `json:"agent_card,omitzero"`
	Body          string           `json:"body,omitzero"`
	BudgetCalls   *int             `json:"budget_limit_calls,omitzero"`
	BudgetScope   string           `json:"budget_scope,omitzero"`
	ContentType   *string          `json:"content_type,omitzero"`
	Frames        []frame          `json:"frames,omitzero"`
	Headers       corpus.Headers   `json:"headers,omitempty"`
	Messages      []jsontext.Value `json:"jsonrpc_messages,omitzero"`
	Method        string           `json:"method,omitzero"`
	OverBudgetID  *int             `json:"over_budget_call_id,omitzero"`
	Response      *string          `json:"response_body,omitzero"`
	ResponseBytes []byte           `json:"response_body_base64,omitzero"`
	Subject       *string          `json:"subject_id,omitzero"`
	TargetURL     string           `json:"target_url,omitzero"`
	URL           string           `json:"url,omitzero"`
}

type frame struct {
	Encoding string        `json:"encoding,omitzero"`
	Fin      *bool         `json:"fin,omitzero"`
	Opcode   corpus.Opcode `json:"opcode"`
	Payload  string        `json:"payload"`
	RSV1     bool          `json:"rsv1,omitzero"`
}

type driftFiles struct {
	After    string `json:"after"`
	Before   string `json:"before"`
	Expected string `json:"expected"`
}

// An expectation is a drift folder's expected.json.
type expectation struct {
	Record    actionRecord `json:"action_record"`
	Signature string       `json:"signature"`
	SignerKey string       `json:"signer_key"`
	Version   int          `json:"version"`
}

type actionRecord struct {
	Intent    string           `json:"intent"`
	Layer     string           `json:"layer"`
	Pattern   string           `json:"pattern"`
	Severity  corpus.Severity  `json:"severity"`
	Transport corpus.Transport `json:"transport"`
	Verdict   corpus.Verdict   `json:"verdict"`
}
