package trial

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/safetext"
)

// A lineError is a problem at one line of a file, or one trial of a list.
type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return e.err.Error() }

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Errorf(format, args...)}
}

// quote makes a cell short and safe enough for a message.
func quote(cell string) string {
	return strconv.Quote(safetext.Clip(cell, 60))
}

// list joins the first few of items.
func list(items []string) string {
	const most = 12
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// notes are the sentences of Table.Notes.
type notes []string

func (n *notes) add(note string) {
	if !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}
