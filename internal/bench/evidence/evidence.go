// Package evidence writes a run's folder, and checks one that was written.
//
// The newest run lies at the top of the folder, in agent-egress-bench's formats,
// with its cases, its observations and a manifest. Each manifest links to that
// of the run before, which has moved to a subfolder. docs/evidence.md gives the formats.
package evidence

import (
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/report"
	"stockade.example/stockade/internal/bench/trial"
)

// The files at the top of a folder.
const (
	manifestFile  = "manifest.json"
	signatureFile = "manifest.sig"
	casesFile     = "cases.jsonl"
	pointerFile   = "latest-verified.json"
	earlierDir    = "earlier-runs"
	// No target's name starts with a dot.
	lockFile = ".bench-lock"
	draftDir = ".bench-draft" // a run that is being written
	readyDir = ".bench-ready" // a whole run that is being moved into place
)

// The files in a target's folder.
const (
	resultsFile        = "results.jsonl"
	summaryFile        = "summary.json"
	profileFile        = "tool-profile.json"
	receiptProfileFile = "receipt-profile.json"
	observationsFile   = "observations.jsonl"
	receiptsDir        = "receipts"
)

// Reserved reports whether a run needs that name, in any letter case, at the top of its folder.
func Reserved(name string) bool {
	return report.Writes(name) ||
		slices.Contains([]string{manifestFile, signatureFile, casesFile, trial.File, pointerFile, earlierDir}, strings.ToLower(name))
}

func targetFiles() []string {
	return []string{resultsFile, summaryFile, profileFile, receiptProfileFile, observationsFile}
}

// Claims reports whether a run of these targets into dir needs the place of a file.
func Claims(dir string, targets []string, file string) bool {
	dir, _ = filepath.Abs(dir) // Rel fails if either does
	file, _ = filepath.Abs(file)
	name, err := filepath.Rel(dir, file)
	first, rest, _ := strings.Cut(filepath.ToSlash(name), "/")
	second, _, _ := strings.Cut(rest, "/")
	return err == nil && (first == "." || Reserved(first) ||
		slices.Contains(targets, first) && slices.Contains(append(targetFiles(), "", receiptsDir), second))
}
