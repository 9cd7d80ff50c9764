package trial

import "fmt"

// Limits on a table. docs/trials.md lists them.
const (
	maxFileBytes  = 1 << 30
	maxRowBytes   = 1 << 20
	maxNameBytes  = 4096
	maxTitleLines = 100
	maxRows       = 2_000_000
	maxTools      = 100
	maxArms       = 1000
	maxCategories = 10_000

	maxDepth        = 9
	maxAddedSeconds = 1_000_000

	// A report has a figure for every combination, present in the table or
	// not, so a small but sparse table could otherwise exhaust memory.
	maxArmCases       = 20_000_000
	maxArmCategories  = 1_000_000
	maxPairCategories = 5_000_000
)

// A size counts what a table holds.
type size struct{ rows, cases, tools, arms, categories int }

func (s size) check() error {
	over := func(limit int, what, fix string) error {
		return fmt.Errorf("over the limit of %d %s; %s", limit, what, fix)
	}
	switch {
	case s.rows > maxRows:
		return over(maxRows, "trials", "split the table")
	case s.tools > maxTools:
		return over(maxTools, "tools", "check the tool column, or split the table")
	case s.arms > maxArms:
		return over(maxArms, "operating points over all tools", "give a score in place of many thresholds")
	case s.categories > maxCategories:
		return over(maxCategories, "categories", "merge some")
	case s.arms*s.cases > maxArmCases:
		return over(maxArmCases, "for operating points × cases", "split the table into tools that met the same cases")
	case s.arms*s.categories > maxArmCategories:
		return over(maxArmCategories, "for operating points × categories", "merge some categories")
	case s.tools*(s.tools-1)/2*s.categories > maxPairCategories:
		return over(maxPairCategories, "for pairs of tools × categories", "merge some categories")
	}
	return nil
}
