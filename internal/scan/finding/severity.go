package finding

import "slices"

// Severities lists them from the least to the worst.
var Severities = []Severity{Low, Medium, High, Critical}

// Rank orders severities: the worse, the greater. It is -1 for a word that is none.
func (s Severity) Rank() int { return slices.Index(Severities, s) }
