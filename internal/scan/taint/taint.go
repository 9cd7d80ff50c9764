// Package taint finds a server's tools, and follows their arguments to the places where they can do harm.
package taint

import "stockade.example/stockade/internal/scan/finding"

// A Result is what Analyse found.
type Result struct {
	Tools    []finding.Tool
	Findings []finding.Finding
	// Skipped names the handlers that were too large to follow to their end.
	Skipped []finding.Skip
}
