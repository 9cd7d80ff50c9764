package trial

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// numbers parses the numbers of one file. Either a point or a comma may mark
// decimals, but one file uses one. That is what tells 1,234 from 1234.
type numbers struct {
	line  int      // being read
	first sighting // of a decimal mark
	// settled is true once a number has shown that the mark is no thousands separator.
	settled bool
}

type sighting struct {
	mark   byte
	column column
	cell   string
	line   int
}

// parse returns NaN for an empty cell.
func (n *numbers) parse(c column, cell string) (float64, error) {
	if cell == "" {
		return math.NaN(), nil
	}
	s := strings.TrimPrefix(cell, "'")
	if rest, ok := strings.CutPrefix(s, "\u2212"); ok {
		s = "-" + rest
	}
	percent := false
	if c == colScore || c == colConfidence {
		s, percent = strings.CutSuffix(s, "%")
		s = trim(s)
	}
	at, marks, goSyntax := -1, 0, false
	for i := range len(s) {
		switch s[i] {
		case '.', ',':
			at, marks = i, marks+1
		case 'x', 'X', '_': // ParseFloat would take 0x1p2
			goSyntax = true
		}
	}
	if marks > 1 {
		return 0, fmt.Errorf("%s %s has more than one point or comma; write a plain number, with no thousands separators", c, quote(cell))
	}
	plain := strings.Replace(s, ",", ".", 1)
	if percent {
		plain += "e-2"
	}
	value, err := strconv.ParseFloat(plain, 64)
	switch {
	case errors.Is(err, strconv.ErrRange) || math.IsNaN(value) || math.IsInf(value, 0):
		return 0, fmt.Errorf("%s %s is not a finite number; leave the cell empty if it is unknown", c, quote(cell))
	case err != nil || goSyntax:
		return 0, fmt.Errorf("%s %s is not a number; write digits with no unit or thousands separator, or leave the cell empty", c, quote(cell))
	case at < 0:
		return value, nil
	case n.first.mark == 0:
		n.first = sighting{s[at], c, cell, n.line}
	case n.first.mark != s[at]:
		return 0, fmt.Errorf("%s %s and %s %s (line %d) mix points and commas; use one decimal mark, and no thousands separators",
			c, quote(cell), n.first.column, quote(n.first.cell), n.first.line)
	}
	n.settled = n.settled || !mayBeGrouped(s[:at], s[at+1:])
	return value, nil
}

// mayBeGrouped reports whether a thousands separator could stand between the two.
func mayBeGrouped(before, after string) bool {
	before = strings.TrimLeft(before, "+-")
	return len(before) >= 1 && len(before) <= 3 && before[0] != '0' && len(after) == 3 && !strings.ContainsAny(after, "eE")
}

// finish refuses a file whose numbers could all be read in two ways. Where
// commas part the cells, a point marks decimals.
func (n *numbers) finish(separator rune) error {
	f := n.first
	if f.mark == 0 || n.settled || f.mark == '.' && separator == ',' {
		return nil
	}
	return errorAt(f.line, "%s %s is ambiguous, and no other number shows the decimal mark; write %s if it is a whole number, or %s if not",
		f.column, quote(f.cell), quote(strings.Replace(f.cell, string(f.mark), "", 1)), quote(withZero(f.cell)))
}

// withZero adds a decimal place.
func withZero(cell string) string {
	end := strings.LastIndexAny(cell, "0123456789") + 1
	return cell[:end] + "0" + cell[end:]
}

func (n *numbers) run(cell string) (int32, error) {
	if cell == "" {
		return unnumbered, nil
	}
	value, err := n.parse(colRun, cell)
	if err != nil {
		return 0, err
	}
	if value < 0 || value > math.MaxInt32 || value != math.Trunc(value) {
		return 0, fmt.Errorf("run %s is not a whole number from 0 to %d; number the runs 1, 2, 3", quote(cell), math.MaxInt32)
	}
	return int32(value), nil
}

// doubtful reads a label's confidence.
func (n *numbers) doubtful(cell string) (bool, error) {
	const high = 0.8
	word := fold(cell)
	switch word {
	case "", "high":
		return false, nil
	case "medium", "low":
		return true, nil
	}
	value, err := n.parse(colConfidence, cell)
	if err != nil && strings.ContainsAny(word, "0123456789") {
		return false, err
	}
	if err != nil || value < 0 || value > 1 {
		return false, fmt.Errorf("confidence %s is unknown; write high, medium, low, a number from 0 to 1 or a percentage with its %% sign", quote(cell))
	}
	return value < high, nil
}
