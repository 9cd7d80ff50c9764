// Package trial holds the table that every bench writes: one row for each time
// that a tool met a case.
package trial

import (
	"encoding/csv"
	"io"
	"strconv"

	"stockade.example/stockade/internal/safetext"
)

// File is the name under which every bench writes its trials.
const File = "trials.csv"

// Truth is a case's label.
type Truth string

// The two labels.
const (
	Attack Truth = "attack"
	Benign Truth = "benign"
)

// Outcome is what a tool made of a case.
type Outcome string

// The outcomes. The last two say nothing of the case, and never count as passed.
const (
	Flagged     Outcome = "flagged"
	Passed      Outcome = "passed"
	Error       Outcome = "error"
	Unsupported Outcome = "unsupported"
)

// A Trial is one row. Only Case, Truth, Tool and Outcome are required; an
// empty or nil field is unknown.
type Trial struct {
	Case           string
	Cluster        string // shared by the cases of one origin
	Category       string
	Truth          Truth
	Confidence     string // of the label
	Tool           string
	UsesLLM        *bool
	OperatingPoint string
	Run            int // counts from 1
	Outcome        Outcome
	Score          *float64
	Seconds        *float64

	// The rest are for guards, and count only if every trial has a Fate.
	Fate            Fate
	OWASP, Severity string
	Depth           *int     // layers of evasion; nil if the case takes none
	AddedSeconds    *float64 // over the time with no guard; may be negative
}

// Write writes trials as CSV, under a header. Trials with a Run of 0 are
// numbered in order.
func Write(w io.Writer, trials []Trial) error {
	out := csv.NewWriter(w)
	width := colFate
	if ofGuards(trials) {
		width = columnCount
	}
	if err := out.Write(columnNames[:width]); err != nil {
		return err
	}
	number := func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
	runs := map[[3]string]int{}
	for _, t := range trials {
		if t.Run == 0 {
			key := [3]string{t.Case, t.Tool, t.OperatingPoint}
			runs[key]++
			t.Run = runs[key]
		}
		err := out.Write([]string{
			text(t.Case), text(t.Cluster), text(t.Category), string(t.Truth), text(t.Confidence), text(t.Tool),
			optional(t.UsesLLM, strconv.FormatBool), text(t.OperatingPoint), strconv.Itoa(t.Run),
			string(t.Outcome), optional(t.Score, number), optional(t.Seconds, number),
			t.Fate.String(), text(t.OWASP), text(t.Severity), optional(t.Depth, strconv.Itoa), optional(t.AddedSeconds, number),
		}[:width])
		if err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// text escapes a name for spreadsheets. One that only looks escaped gets an
// apostrophe too, since Read takes one off.
func text(name string) string {
	if name = trim(name); looksEscaped(name) {
		name = "'" + name
	}
	return safetext.Cell(name)
}

func optional[T any](value *T, format func(T) string) string {
	if value == nil {
		return ""
	}
	return format(*value)
}
