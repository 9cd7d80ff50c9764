// Package accept lets a user pass findings that they know of: with a reason for each, or all at once in a baseline.
//
// Both come only from files that the user names. Nothing in a scanned project can hide its own flaws.
package accept

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"stockade.example/stockade/internal/scan"
	"stockade.example/stockade/internal/textfile"
)

// Suppressions are a user's reasons for passing findings.
type Suppressions []suppression

type suppression struct {
	entry
	place string
	until time.Time // zero if it never expires
}

type entry struct {
	Rule    string `yaml:"rule"`
	File    string `yaml:"file"`
	Tool    string `yaml:"tool"`
	Reason  string `yaml:"reason"`
	Expires string `yaml:"expires"`
}

// LoadSuppressions reads a file of them, and reports every fault with its line.
func LoadSuppressions(name string) (Suppressions, error) {
	doc, err := textfile.ReadYAML(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file of suppressions %s; check the path", name)
	} else if err != nil {
		return nil, err
	}
	if err := doc.RequireVersion(1); err != nil {
		return nil, err
	}
	var file struct {
		Version  int     `yaml:"version"`
		Suppress []entry `yaml:"suppress"`
	}
	if err := textfile.Decode(doc, &file); err != nil {
		return nil, err
	}
	var all Suppressions
	var faults []error
	for i, e := range file.Suppress {
		s := suppression{entry: e, place: doc.Place(fmt.Sprintf("$.suppress[%d]", i))}
		if err := s.prepare(); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", s.place, err))
		}
		all = append(all, s)
	}
	return all, errors.Join(faults...)
}

func (s *suppression) prepare() error {
	s.File = strings.TrimPrefix(strings.ReplaceAll(s.File, `\`, "/"), "./")
	if s.Reason = strings.Join(strings.Fields(s.Reason), " "); s.Reason == "" {
		return errors.New(`a suppression needs a reason; say under "reason" why the finding is acceptable`)
	}
	if s.Rule == "" {
		return errors.New("a suppression needs a rule, such as shell.injection")
	}
	for _, glob := range []string{s.Rule, s.File, s.Tool} {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf(`%q is not a valid glob; close each [, or write it as \[`, glob)
		}
	}
	if s.Expires != "" {
		day, err := time.Parse(time.DateOnly, s.Expires)
		if err != nil {
			return fmt.Errorf("%q is not a date; write it as in 2027-01-31", s.Expires)
		}
		s.until = day.AddDate(0, 0, 1)
	}
	return nil
}

func (s suppression) covers(f scan.Finding) bool {
	matches := func(glob, text string) bool {
		ok, _ := path.Match(glob, text)
		return ok || glob == "" || glob == text
	}
	inFolder := strings.HasPrefix(f.File, strings.TrimSuffix(s.File, "/")+"/")
	return matches(s.Rule, f.Rule) && matches(s.Tool, f.Tool) && (inFolder || matches(s.File, f.File))
}

// Apply accepts the findings that are covered, and adds a notice for each suppression that is expired or unused.
func (all Suppressions) Apply(r *scan.Result, now time.Time) {
	for _, s := range all {
		if !s.until.IsZero() && !now.Before(s.until) {
			r.Notices = append(r.Notices, fmt.Sprintf("%s: the suppression of %s has expired, and no longer applies", s.place, s.Rule))
			continue
		}
		used := false
		for i, f := range r.Findings {
			if f.Accepted == "" && s.covers(f) {
				r.Findings[i].Accepted, used = s.Reason, true
			}
		}
		if !used {
			r.Notices = append(r.Notices, fmt.Sprintf("%s: the suppression of %s is unused", s.place, s.Rule))
		}
	}
}
