package trial

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// NewTable gathers trials under the rules that Read applies between rows.
// Trials with a Run of 0 are numbered in order.
func NewTable(trials []Trial) (*Table, error) {
	b := newBuilder("trial")
	guards := ofGuards(trials)
	for i, t := range trials {
		r, err := t.record()
		if err == nil && guards {
			err = t.readGuard(&r)
		}
		if err == nil {
			err = b.add(&r, i+1)
		}
		if err != nil {
			return nil, fmt.Errorf("trial %d: %w", i+1, err)
		}
	}
	table, err := b.finish(nil)
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("trial %d: %w", at.line, err)
	}
	return table, err
}

func (t Trial) record() (record, error) {
	r := record{
		Case: Case{Name: tidy(t.Case), Cluster: tidy(t.Cluster), Category: tidy(t.Category)},
		tool: tidy(t.Tool), point: tidy(t.OperatingPoint), usesLLM: t.UsesLLM, run: int32(cmp.Or(t.Run, unnumbered)),
	}
	if t.Run < 0 || t.Run > math.MaxInt32 {
		return r, fmt.Errorf("run %d is out of range; count runs from 1", t.Run)
	}
	var errs [5]error
	r.Truth, errs[0] = parseTruth(string(t.Truth))
	r.outcome, errs[1] = parseOutcome(string(t.Outcome), r.Truth)
	r.Doubtful, errs[2] = new(numbers).doubtful(trim(t.Confidence))
	r.score, errs[3] = finite(colScore, t.Score)
	r.seconds, errs[4] = finite(colSeconds, t.Seconds)
	return r, cmp.Or(errs[:]...)
}

func finite(c column, value *float64) (float64, error) {
	switch {
	case value == nil:
		return math.NaN(), nil
	case math.IsNaN(*value) || math.IsInf(*value, 0):
		return 0, fmt.Errorf("%s %v is not a finite number; leave it out if it is unknown", c, *value)
	}
	return *value, nil
}
