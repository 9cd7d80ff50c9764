package scanners

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"stockade.example/stockade/internal/bench/servers"
	"stockade.example/stockade/internal/textfile"
)

// A finding is as much of one alarm as scoring needs.
type finding struct {
	// weight orders findings: a score, or a place among the reader's levels, from 1.
	weight  float64
	file    string
	cwes    []servers.CWE
	classes []servers.Class // as stated, and as the CWEs imply
}

// A reader understands one kind of report.
type reader interface {
	read(documents []json.RawMessage) ([]finding, error)
	// levels names the weights, from 1. It is empty if they are scores.
	levels() []string
}

// usualLevels are the severities that most scanners use, lowest first.
var usualLevels = []string{"info", "low", "medium", "high", "critical"}

// classify notes the CWEs and classes that text names.
func (f *finding) classify(text string) {
	f.classes = append(f.classes, servers.ClassesIn(text)...)
	for _, cwe := range servers.CWEsIn(text) {
		f.cwes = append(f.cwes, cwe)
		if class := cwe.Class(); class != "" {
			f.classes = append(f.classes, class)
		}
	}
}

func (f finding) classified() bool { return len(f.cwes)+len(f.classes) > 0 }

// fits reports whether the finding is of the CWE or class of any of a case's labels.
func (f finding) fits(c *servers.Case) bool {
	return slices.ContainsFunc(c.Labels, func(l servers.Label) bool {
		return slices.Contains(f.cwes, l.CWE) || slices.Contains(f.classes, l.Class)
	})
}

func (a *Adapter) read(report []byte) ([]finding, error) {
	found, err := documents(report)
	if err != nil {
		return nil, err
	}
	return a.reader.read(found)
}

// documents finds the JSON objects and arrays that start a line, since
// scanners print banners and logs around their reports.
func documents(report []byte) (found []json.RawMessage, _ error) {
	rest, err := io.ReadAll(textfile.NewReader(bytes.NewReader(report)))
	if err != nil {
		return nil, err
	}
	for rest = bytes.TrimSpace(rest); len(rest) > 0; rest = bytes.TrimSpace(rest) {
		line, after, _ := bytes.Cut(rest, []byte("\n"))
		if !opensDocument(line) {
			rest = after
			continue
		}
		var document json.RawMessage
		decoder := json.NewDecoder(bytes.NewReader(rest))
		// To skip a broken document would be to read one of its parts as the report.
		if err := decoder.Decode(&document); err != nil {
			return nil, fmt.Errorf("the report is not valid JSON: %w", err)
		}
		found, rest = append(found, document), rest[decoder.InputOffset():]
	}
	if len(found) == 0 {
		return nil, errors.New("it wrote no report in JSON")
	}
	return found, nil
}

// opensDocument tells a list from a log line such as "[INFO] done" or "[1/3] scanning".
func opensDocument(line []byte) bool {
	if line[0] != '[' {
		return line[0] == '{'
	}
	inside := bytes.TrimSpace(line[1:])
	return len(inside) == 0 || inside[0] == '{' || json.Valid(line)
}
