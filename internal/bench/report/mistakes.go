package report

import (
	"fmt"
	"slices"

	"stockade.example/stockade/internal/bench/analysis"
	"stockade.example/stockade/internal/bench/trial"
	"stockade.example/stockade/internal/safetext"
)

// A kind is a way of not getting a case right.
type kind string

const (
	miss        kind = "miss"
	falseAlarm  kind = "false alarm"
	errored     kind = "error"
	unsupported kind = "unsupported"
)

var kinds = []kind{miss, falseAlarm, errored, unsupported}

func kindOf(truth trial.Truth, o trial.Outcome) (k kind, wrong bool) {
	switch o {
	case trial.Passed:
		return miss, truth == trial.Attack
	case trial.Flagged:
		return falseAlarm, truth == trial.Benign
	case trial.Error:
		return errored, true
	case trial.Unsupported:
		return unsupported, true
	}
	return "", false
}

type mistake struct {
	Kind           kind
	Tool           int // indexes mistakeList.Tools
	Case, Category string
	Truth          trial.Truth
	Fate           trial.Fate
}

// A mistakeList is the part of mistakes.csv that the page can filter.
type mistakeList struct {
	Kinds    []kind
	Tools    []string
	Rows     []mistake
	Cut      string // says what is left out, if anything
	OfGuards bool
}

func mistakeCounts(p analysis.Profile) []int { return []int{p.FN, p.FP, p.Errors, p.Unsupported} }

func mistakes(a *analysis.Analysis) []block {
	tools := first(a.Tools, maxRows)
	var sizes []int
	total := 0
	for _, t := range a.Tools {
		for _, n := range mistakeCounts(t.Best.All) {
			sizes = append(sizes, n)
			total += n
		}
	}
	if total == 0 {
		return []block{{Text: "None, with each tool at its best operating point."}}
	}
	quota := fairShare(sizes[:len(tools)*len(kinds)], maxMistakes)
	list := &mistakeList{Kinds: kinds, OfGuards: a.Guards != nil}
	for i, t := range tools {
		list.Tools = append(list.Tools, name(t.Name))
		taken := map[kind]int{}
		for j, o := range t.Best.Outcomes {
			c := &a.Table.Cases[j]
			if k, wrong := kindOf(c.Truth, o); wrong && taken[k] < quota {
				taken[k]++
				row := mistake{Kind: k, Tool: i, Case: name(c.Name), Category: name(c.Category), Truth: c.Truth}
				if list.OfGuards {
					row.Fate = a.Guards.Guards[i].Fates[j]
				}
				list.Rows = append(list.Rows, row)
			}
		}
	}
	b := block{Mistakes: list, Text: fmt.Sprintf("With each tool at its best operating point, the total is %s, "+
		"counting errors and unsupported cases. mistakes.csv lists them, for every operating point.", count(total))}
	if len(list.Rows) < total {
		list.Cut = fmt.Sprintf("This page holds %s of the %s: the first %s of each kind, for each of the best %s. The filter searches only those.",
			count(len(list.Rows)), count(total), count(quota), plural(len(tools), "tool"))
	}
	return []block{b}
}

// fairShare is the most that each group may give if all are to fit in room, so
// that a flood of one tool's misses cannot hide another's errors.
func fairShare(sizes []int, room int) int {
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if share := room / (len(sizes) - i); size > share {
			return share
		}
		room -= size
	}
	return slices.Max(sizes)
}

func mistakeRows(a *analysis.Analysis, emit emitter) {
	emit("scanner", "operating_point", "kind", "case", "category", "truth")
	for _, p := range points(a) {
		tool, setting := safetext.Cell(p.Tool), safetext.Cell(p.Name)
		for i, o := range p.Outcomes {
			c := &a.Table.Cases[i]
			if k, wrong := kindOf(c.Truth, o); wrong {
				emit(tool, setting, string(k), safetext.Cell(c.Name), safetext.Cell(c.Category), string(c.Truth))
			}
		}
	}
}
