package dataset

import (
	"errors"
	"fmt"
	"strings"
)

// field is the folded name of a CSV column or a JSON key.
type field string

const (
	textField    field = "text"
	labelField   field = "label"
	sourceField  field = "source"
	channelField field = "channel"
	splitField   field = "split"
)

// fieldNamed reports false for the columns and keys that are ignored.
func fieldNamed(name string) (field, bool) {
	switch f := field(fold(name)); f {
	case textField, labelField, sourceField, channelField, splitField:
		return f, true
	}
	return "", false
}

// record is a row as either format spells it.
type record map[field]string

// origin is a file, and what its name says about its rows.
type origin struct {
	path   string
	source string
	split  Split
}

func (o origin) at(line int, err error) error { return fmt.Errorf("%s:%d: %w", o.path, line, err) }

func (o origin) row(r record) (Row, error) {
	row := Row{Text: r[textField], Source: strings.TrimSpace(r[sourceField]), Split: o.split}
	if row.Text == "" {
		return Row{}, errors.New("no text; fill it in or remove the row")
	}
	if row.Source == "" {
		row.Source = o.source
	}
	var err error
	if row.Attack, err = parseLabel(r[labelField]); err != nil {
		return Row{}, err
	}
	if row.Channel, err = ParseChannel(r[channelField]); err != nil {
		return Row{}, err
	}
	// To ignore this column would be to train on the rows that it holds out.
	if name := fold(r[splitField]); name != "" {
		switch row.Split = splitNamed(name); {
		case row.Split == "":
			return Row{}, fmt.Errorf("unknown split %s; use train, validation or test", quote(name))
		case o.split != "" && o.split != row.Split:
			return Row{}, fmt.Errorf("the row's split is %s but the file's name says %s; rename the file", row.Split, o.split)
		}
	}
	return row, nil
}
