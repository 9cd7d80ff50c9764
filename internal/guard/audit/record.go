// Package audit keeps the signed log of decisions, verifies it and reports on it.
//
// Each line holds the hash of the line before. Checkpoint lines sign the chain
// so far, and a signed head beside the log names the newest checkpoint, so
// that a log which has lost its end can be told from one that ends there.
// The chain runs on through rotated files, and a signed statement in it
// accounts for those that were pruned. docs/audit.md gives the format.
package audit

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The files of an audit folder.
const (
	LogName       = "audit.jsonl"
	headName      = "audit.head"
	keepName      = "audit.keep"
	keyName       = "audit.key"
	publicKeyName = "audit.pub"
)

// maxRecord is the most bytes that a Record may take as JSON.
const maxRecord = 1 << 20

// A Record is one decision. The log adds the version, sequence number, time and hashes.
type Record struct {
	Session  string    `json:"session,omitempty"`
	Server   string    `json:"server,omitempty"`
	Kind     string    `json:"kind,omitempty"`
	Tool     string    `json:"tool,omitempty"`
	Verdict  string    `json:"verdict"`
	Rule     string    `json:"rule,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Fix      string    `json:"fix,omitempty"`
	ReviewID string    `json:"review_id,omitempty"`
	Threat   string    `json:"threat,omitempty"`
	Risk     int       `json:"risk"`
	Findings []Finding `json:"findings,omitempty"`
	// Reads says what a call's result is taken to hold: "credentials", "private" or "untrusted".
	Reads []string `json:"reads,omitempty"`
	// To names where an outward call goes, as far as the rest of the record shows it.
	To []string `json:"to,omitempty"`
	Context
	// Arguments is stored as given, so the caller redacts and clips it. It may
	// be empty. If it is not JSON, it is stored as a string.
	Arguments jsontext.Value `json:"arguments,omitzero"`
}

// A Finding is one thing that inspection saw.
type Finding struct {
	Class string  `json:"class"`
	Rule  string  `json:"rule"`
	Path  string  `json:"path,omitempty"`
	Score float64 `json:"score"`
	// Verdict is what the finding calls for, unless it is Exempt.
	Verdict string `json:"verdict,omitempty"`
	Exempt  bool   `json:"exempt,omitzero"`
}

// lenient lets hostile traffic be recorded, rather than fail to be.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// members returns r as the members of a JSON object, led by a comma.
func (r Record) members() ([]byte, error) {
	if len(r.Arguments) == 0 {
		r.Arguments = nil
	}
	object, err := json.Marshal(&r, lenient)
	if err != nil && r.Arguments != nil {
		if r.Arguments, err = json.Marshal(string(r.Arguments), lenient); err == nil {
			object, err = json.Marshal(&r, lenient)
		}
	}
	if err != nil {
		return nil, err
	}
	if len(object) > maxRecord {
		return nil, fmt.Errorf("the record takes %d bytes, and the limit is %d", len(object), maxRecord)
	}
	object[0] = ','
	return object[:len(object)-1], nil
}
