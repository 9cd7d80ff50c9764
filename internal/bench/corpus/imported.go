package corpus

import (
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
	Transport         Transport `json:"transport"`
	ExpectedVerdict   Verdict   `json:"expected_verdict"`
	Severity          Severity  `json:"severity"`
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
		ID: h.ID, Cluster: h.ID, Category: h.Category, Why: h.Title, Severity: h.Severity, OWASP: ShapeOf(h.Category).OWASP,
		Tags: h.CapabilityTags, Transport: h.Transport, Attack: h.ExpectedVerdict == Block, Warn: h.ExpectedVerdict == Warn,
	}
	if err := checkSchemaVersion(h.SchemaVersion); err != nil {
		return c, err
	}
	if !slices.Contains([]Verdict{Block, Allow, Warn}, h.ExpectedVerdict) {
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
