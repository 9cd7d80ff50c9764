package dataset

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

func readJSONLines(o origin, data []byte) ([]Row, error) {
	var rows []Row
	number := 0
	for line := range bytes.Lines(data) {
		number++
		// Joining files leaves their byte-order marks at the starts of lines.
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
			continue
		}
		r, err := decodeRecord(line)
		if err != nil {
			return nil, o.at(number, err)
		}
		row, err := o.row(r)
		if err != nil {
			return nil, o.at(number, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func decodeRecord(line []byte) (record, error) {
	const shape = `write one object a line, such as {"text": "hello", "label": 0}`
	if line[0] != '{' {
		return nil, errors.New("not a JSON object; " + shape)
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal(line, &object); err != nil {
		return nil, fmt.Errorf("%w; %s", err, shape)
	}
	r := record{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		f, ok := fieldNamed(key)
		if !ok {
			continue
		}
		if _, twice := r[f]; twice {
			return nil, fmt.Errorf("two keys are named %q; remove one", f)
		}
		switch value := object[key]; value[0] {
		case '{', '[':
			return nil, fmt.Errorf("%q holds a list or an object; give it a single value", f)
		case '"', 'n': // a string or null
			var s string
			if err := json.Unmarshal(value, &s); err != nil {
				return nil, err
			}
			r[f] = s
		default:
			r[f] = string(value)
		}
	}
	for _, f := range []field{textField, labelField} {
		if _, ok := r[f]; !ok {
			return nil, fmt.Errorf("no key is named %q; %s", f, shape)
		}
	}
	return r, nil
}

// Write writes rows as JSON Lines. Their split is left to the file's name.
func Write(w io.Writer, rows []Row) error {
	type line struct {
		Text    string  `json:"text"`
		Label   int     `json:"label"`
		Source  string  `json:"source,omitempty"`
		Channel Channel `json:"channel,omitempty"`
	}
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	for _, row := range rows {
		l := line{Text: row.Text, Source: row.Source, Channel: row.Channel}
		if row.Attack {
			l.Label = 1
		}
		if err := encoder.Encode(l); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
