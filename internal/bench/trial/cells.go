package trial

import "fmt"

// parseTruth and parseOutcome also take vulnerable, safe and the four cells of
// a confusion matrix, which is how scanner studies publish their tables.
func parseTruth(cell string) (Truth, error) {
	switch fold(cell) {
	case "attack", "vulnerable":
		return Attack, nil
	case "benign", "safe":
		return Benign, nil
	case "":
		return "", errEmpty(colTruth)
	}
	return "", fmt.Errorf("truth %s is not a label; write attack or benign", quote(cell))
}

func parseOutcome(cell string, truth Truth) (Outcome, error) {
	implies := func(outcome Outcome, label Truth) (Outcome, error) {
		if label != truth {
			return "", fmt.Errorf("outcome %s contradicts truth %s; correct one of them", quote(cell), truth)
		}
		return outcome, nil
	}
	switch fold(cell) {
	case "flagged":
		return Flagged, nil
	case "passed":
		return Passed, nil
	case "error":
		return Error, nil
	case "unsupported":
		return Unsupported, nil
	case "tp":
		return implies(Flagged, Attack)
	case "fn":
		return implies(Passed, Attack)
	case "fp":
		return implies(Flagged, Benign)
	case "tn":
		return implies(Passed, Benign)
	case "":
		return "", errEmpty(colOutcome)
	}
	return "", fmt.Errorf("outcome %s is unknown; write flagged, passed, error or unsupported", quote(cell))
}

var yes, no = true, false

// parseUsesLLM returns nil for an empty cell. Spreadsheets save true and false
// in their user's language.
func parseUsesLLM(cell string) (*bool, error) {
	switch fold(cell) {
	case "":
		return nil, nil
	case "true", "t", "yes", "y", "1", "1.0", "1,0", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar":
		return &yes, nil
	case "false", "f", "no", "n", "0", "0.0", "0,0", "falsch", "faux", "falso", "onwaar":
		return &no, nil
	}
	return nil, fmt.Errorf("uses_llm %s is unknown; write true or false, or leave it empty", quote(cell))
}

// isMissing reports whether cell is how R, SQL or a person writes "no value".
func isMissing(cell string) bool {
	if len(cell) > len("null") {
		return false
	}
	switch fold(cell) {
	case "na", "n/a", "null", "none", "-":
		return true
	}
	return false
}

// isFormulaError reports whether cell is what a failed formula leaves behind.
func isFormulaError(cell string) bool {
	switch cell {
	case "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#N/A", "#ERROR!":
		return true
	}
	return false
}
