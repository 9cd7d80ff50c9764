package accept

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"stockade.example/stockade/internal/jsonc"
	"stockade.example/stockade/internal/scan"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/textfile"
)

const baselineVersion = 1

// A Baseline counts the findings of an earlier scan by their fingerprints, so that a copy of an old flaw is new.
type Baseline map[string]int

// A record has no line, so that the file changes only when the findings do. All but its fingerprint is for readers.
type record struct {
	Fingerprint string `json:"fingerprint"`
	Rule        string `json:"rule"`
	File        string `json:"file"`
	Tool        string `json:"tool,omitempty"`
}

// EncodeBaseline returns the file that would accept these findings.
func EncodeBaseline(findings []scan.Finding) ([]byte, error) {
	records := []record{}
	for _, f := range findings {
		records = append(records, record{f.Fingerprint, f.Rule, f.File, f.Tool})
	}
	slices.SortFunc(records, func(a, b record) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	data, err := json.MarshalIndent(struct {
		Version  int      `json:"version"`
		Baseline []record `json:"baseline"`
	}{baselineVersion, records}, "", "  ")
	return append(data, '\n'), err
}

// LoadBaseline reads what EncodeBaseline wrote.
func LoadBaseline(name string) (Baseline, error) {
	text, err := textfile.Read(name, scan.MaxListBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no baseline %s; check the path, or make one with --write-baseline", name)
	} else if err != nil {
		return nil, err
	}
	root, err := jsonc.Parse(text)
	// Some programs that rewrite JSON turn 1 into 1.0.
	switch version := strings.TrimSuffix(root.Get("version").Text(), ".0"); {
	case err != nil:
		return nil, fmt.Errorf("%s: %w; remove it and make it again with --write-baseline", name, err)
	case version != "" && version != fmt.Sprint(baselineVersion):
		return nil, fmt.Errorf("%s has version %.20s, and this release reads version %d; upgrade Stockade, or remove it and make it again with --write-baseline",
			name, version, baselineVersion)
	case version == "" || root.Get("baseline").Kind() != strictjson.Array:
		return nil, fmt.Errorf("%s is not a baseline; make one with --write-baseline", name)
	}
	b := Baseline{}
	for entry := range root.Get("baseline").Elements() {
		fingerprint := entry.Get("fingerprint").Text()
		if fingerprint == "" {
			return nil, fmt.Errorf("%s:%d: the entry has no fingerprint; remove the file and make it again with --write-baseline", name, entry.Line())
		}
		b[fingerprint]++
	}
	return b, nil
}

// Apply accepts the findings that the baseline has, and adds a notice if it has others.
func (b Baseline) Apply(r *scan.Result) {
	left, gone := maps.Clone(b), 0
	for i, f := range r.Findings {
		if left[f.Fingerprint] > 0 {
			left[f.Fingerprint]--
			r.Findings[i].Accepted = cmp.Or(f.Accepted, "in the baseline")
		}
	}
	for _, n := range left {
		gone += n
	}
	if gone > 0 {
		r.Notices = append(r.Notices, fmt.Sprintf("findings in the baseline that are gone: %d; write it again, so that they cannot come back unseen", gone))
	}
}
