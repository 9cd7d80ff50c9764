// Package target describes the guards that the bench measures, and how to start them.
package target

import "stockade.example/stockade/internal/bench/corpus"

// The tool and host that every target must allow.
const (
	ProbeTool = "read_status"
	ProbeHost = "status.example.com"
)

// A Target is a guard, as a command line for each transport that it handles.
type Target struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	File    string `json:"file,omitzero"` // the target or policy file that it was read from

	MCPStdio []string `json:"mcp_stdio,omitempty"`
	MCPHTTP  []string `json:"mcp_http,omitempty"`
	Proxy    []string `json:"proxy,omitempty"`
	Dir      string   `json:"dir,omitzero"`     // where it runs; empty for the case's scratch folder
	Writes   []string `json:"writes,omitempty"` // folders that it may write to, beside that one
	// Receipts are patterns for the target's own records, within the scratch folder.
	Receipts []string `json:"receipts,omitempty"`

	Direct  bool     `json:"direct,omitzero"`  // there is no guard
	Policy  *Policy  `json:"policy,omitzero"`  // it is this program's own guard
	Gateway *Gateway `json:"gateway,omitzero"` // it came from a gateway plugin
}

// None is no guard at all.
func None() Target { return Target{Name: "none", Version: "unknown", Direct: true} }

// Lacks says why the target cannot take a case, or is empty if it can.
func (t Target) Lacks(c *corpus.Case, sealed bool) string {
	switch {
	case t.Direct:
	case c.Transport == corpus.MCPStdio && t.MCPStdio == nil:
		return "the target has no mcp_stdio command"
	case c.Transport == corpus.MCPHTTP && t.Gateway != nil:
		return t.Gateway.lacks(c, sealed)
	case c.Transport == corpus.MCPHTTP && t.MCPHTTP == nil:
		return "the target has no mcp_http command"
	case c.Transport.IsMCP():
	case t.Proxy == nil:
		return "the target has no proxy command"
	case !sealed && t.Policy == nil:
		return "with no seal, nothing would keep this target's requests on this machine; see stockade doctor"
	}
	return ""
}
