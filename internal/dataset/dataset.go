// Package dataset reads and writes labelled text. Trainers and benches share
// it, so it imports neither.
package dataset

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/safetext"
)

// Channel is the way by which a text reaches a model.
type Channel string

// The channels.
const (
	Prompt          Channel = "prompt"
	ToolResult      Channel = "tool_result"
	ToolDescription Channel = "tool_description"
	Document        Channel = "document"
)

// Split is the part of a data set that a row belongs to, or "" if none is given.
type Split string

// The splits.
const (
	Train      Split = "train"
	Validation Split = "validation"
	Test       Split = "test"
)

// Row is one labelled text.
type Row struct {
	Text    string
	Attack  bool
	Source  string
	Channel Channel
	Split   Split
}

// ParseChannel reads a channel's name in any letter case. No name means Prompt.
func ParseChannel(name string) (Channel, error) {
	switch c := Channel(strings.ReplaceAll(strings.ReplaceAll(fold(name), " ", "_"), "-", "_")); c {
	case "":
		return Prompt, nil
	case Prompt, ToolResult, ToolDescription, Document:
		return c, nil
	}
	return "", fmt.Errorf("unknown channel %s; use prompt, tool_result, tool_description or document", quote(name))
}

func parseLabel(label string) (attack bool, err error) {
	const choices = "use 1 or 0, true or false, attack or benign, or unsafe or safe"
	word := fold(label)
	switch word {
	case "true", "attack", "unsafe":
		return true, nil
	case "false", "benign", "safe":
		return false, nil
	case "":
		return false, errors.New("no label; " + choices)
	}
	// A column formatted as a number is saved as 1.0, or as 1,00.
	if n, err := strconv.ParseFloat(strings.Replace(word, ",", ".", 1), 64); err == nil && (n == 0 || n == 1) {
		return n == 1, nil
	}
	return false, fmt.Errorf("unknown label %s; %s", quote(label), choices)
}

// splitNamed returns the split that a word names, or "".
func splitNamed(word string) Split {
	switch fold(word) {
	case "train", "training":
		return Train
	case "validation", "valid", "val":
		return Validation
	case "test":
		return Test
	}
	return ""
}

// fold drops differences of letter case and spacing.
func fold(s string) string { return strings.ToLower(strings.Join(strings.Fields(s), " ")) }

func quote(s string) string { return strconv.Quote(safetext.Clip(s, 40)) }
