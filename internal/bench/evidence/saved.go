package evidence

import (
	"fmt"
	"path"

	"stockade.example/stockade/internal/bench"
	"stockade.example/stockade/internal/bench/corpus"
)

// Saved is the outcomes of a stored run.
type Saved struct {
	Origin
	Cases    []corpus.Case
	Outcomes map[string][]bench.Outcome // by target, in the order of the cases
}

// Load reads the newest run in dir. It checks the hashes of the files that it reads, and judges nothing again.
func Load(dir string) (*Saved, error) {
	defer awaitWriters(dir)()
	r, err := openNewest(dir)
	if err != nil {
		return nil, err
	}
	s := &Saved{Origin: r.Origin, Outcomes: map[string][]bench.Outcome{}}
	if s.Cases, err = r.cases(); err != nil {
		return nil, err
	}
	for _, t := range r.Targets {
		file := path.Join(t.Name, resultsFile)
		lines, err := readLines[resultLine](r, file)
		if err != nil {
			return nil, err
		}
		for i, line := range lines {
			if line.CaseID != s.Cases[i].ID {
				return nil, fmt.Errorf("%s:%d: it is not the result of %s", r.path(file), i+1, s.Cases[i].ID)
			}
			s.Outcomes[t.Name] = append(s.Outcomes[t.Name], line.outcome())
		}
	}
	return s, nil
}
