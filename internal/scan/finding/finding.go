// Package finding holds what every part of the scanner reports.
package finding

import "stockade.example/stockade/internal/strictjson"

// A Finding is one flaw, or one capability that a user should know of.
type Finding struct {
	Rule       string   `json:"rule"`
	CWE        string   `json:"cwe"`
	OWASP      string   `json:"owasp"`
	Severity   Severity `json:"severity"`
	Confidence float64  `json:"confidence"`
	File       string   `json:"file"`
	Line       int      `json:"line"`
	Tool       string   `json:"tool,omitempty"`
	Message    string   `json:"message"`
	Fix        string   `json:"fix"`
	Trace      []Step   `json:"trace"`
}

// A Step is one place on the way from an argument to a sink.
type Step struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Note string `json:"note,omitempty"`
}

// An Effect is something that a tool's code does, whatever its arguments.
type Effect string

// The effects.
const (
	ReadsFiles  Effect = "reads files"
	WritesFiles Effect = "writes files"
	Runs        Effect = "runs programs"
	Evaluates   Effect = "evaluates code"
	Fetches     Effect = "uses the network"
	Sends       Effect = "sends data" // by POST, PUT, PATCH, DELETE or mail
	Queries     Effect = "queries a database"
	Modifies    Effect = "changes a database"
)

// A Tool is one of a server's tools, as far as it can be told without running the server.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	File        string `json:"file"`
	Line        int    `json:"line"`
	// Arguments are known for a tool in code, and Definition for one in a list.
	Arguments  []Argument       `json:"arguments,omitempty"`
	Definition strictjson.Value `json:"-"`
	// ReadOnly is the tool's own claim, in its annotations.
	ReadOnly bool `json:"read_only,omitempty"`
	// Effects gives the first place of each.
	Effects map[Effect]Step `json:"effects,omitempty"`
}

// An Argument is one of a tool's parameters.
type Argument struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Path says that it reaches a file's path.
	Path bool `json:"path,omitempty"`
}

// A Skip is a file that was not analysed, or not all of it.
type Skip struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}
