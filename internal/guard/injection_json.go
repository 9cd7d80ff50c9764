package guard

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"

	"stockade.example/stockade/internal/inspect"
)

// plainKeyBytes is the longest key that is kept when a passage only runs across it.
const plainKeyBytes = 16

// keepingJSON confines cuts, which are in order, to the insides of strings if
// text is itself JSON. Many tools answer so, and a passage can run from one
// value into the next.
func keepingJSON(text []byte, cuts []inspect.Finding) []inspect.Finding {
	if len(cuts) == 0 || !json.Valid(text) {
		return cuts
	}
	values, keys := make([][]inspect.Finding, len(cuts)), make([][]inspect.Finding, len(cuts))
	first := 0
	for start, end := range jsonStrings(text) {
		for first < len(cuts) && cuts[first].End <= start {
			first++
		}
		parts, at := values, start
		if end-start <= plainKeyBytes && bytes.HasPrefix(bytes.TrimLeft(text[end+1:], " \t\r\n"), []byte(":")) {
			parts = keys
		}
		for i := first; i < len(cuts) && cuts[i].Start < end; i++ {
			part := cuts[i]
			for at+escapedSize(text[at:]) <= part.Start {
				at += escapedSize(text[at:])
			}
			for part.Start = at; at < min(part.End, end); {
				at += escapedSize(text[at:])
			}
			if part.End = at; part.Start < part.End {
				parts[i] = append(parts[i], part)
			}
		}
	}
	for i := range cuts {
		if values[i] == nil {
			values[i] = keys[i]
		}
		if values[i] == nil {
			values[i] = cuts[i : i+1] // the agent's safety comes before the syntax
		}
	}
	return slices.Concat(values...)
}

// jsonStrings yields the bounds of what is between the quotes of each string in valid JSON.
func jsonStrings(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 0; at < len(text); at++ {
			if text[at] != '"' {
				continue
			}
			start := at + 1
			for at = start; text[at] != '"'; {
				at += escapedSize(text[at:])
			}
			if !yield(start, at) {
				return
			}
		}
	}
}

// escapedSize is the length of the escape with which the rest of a valid string starts, or else 1.
func escapedSize(rest []byte) int {
	switch {
	case rest[0] != '\\':
		return 1
	case rest[1] == 'u':
		return len(`\u0000`)
	}
	return len(`\n`)
}
