package finding

import "slices"

// A Severity says how bad a flaw is, if it is real.
type Severity string

// The severities.
const (
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

// Severities lists them from the least to the worst.
var Severities = []Severity{Low, Medium, High, Critical}

// Rank orders severities: the worse, the greater. It is -1 for a word that is none.
func (s Severity) Rank() int { return slices.Index(Severities, s) }
