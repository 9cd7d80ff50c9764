package detectors

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/corpus"
	"stockade.example/stockade/internal/dataset"
)

// A Method is a way to choose the test rows.
type Method string

// The methods.
const (
	Publisher Method = "publisher" // as the files' names say
	Random    Method = "random"    // a seeded quarter of each label
	None      Method = "none"      // every row, with no training
)

// A Case is a row with a name that leads back to it.
type Case struct {
	dataset.Row
	ID string // its source, and its place among that source's rows
}

// Data is labelled text, divided for an experiment.
type Data struct {
	Method      Method
	Train, Test []Case
	// Duplicates that were removed: of a row in another split, and in the same one.
	Across, Within int
}

// Embedded returns our own small, model-labelled set.
func Embedded() (rows []dataset.Row, err error) {
	dir, err := os.MkdirTemp("", "stockade-texts")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.CopyFS(dir, corpus.Texts); err != nil {
		return nil, err
	}
	return dataset.Load(filepath.Join(dir, "texts"))
}

// Divide splits rows into those to train on and those to test on. With no method, it takes the one that suits them.
func Divide(rows []dataset.Row, method Method, seed uint64) (*Data, error) {
	cases := identify(rows)
	d := &Data{Method: cmp.Or(method, suitable(cases))}
	switch d.Method {
	case None:
		d.Test = cases
	case Publisher:
		d.Test, d.Train = partition(d.deduplicate(cases), isTest)
	case Random:
		d.Test, d.Train = partition(draw(d.deduplicate(cases), seed), isTest)
	default:
		return nil, fmt.Errorf("--split is %q; use publisher, random or none", method)
	}
	switch {
	case len(d.Test) > 0:
		return d, nil
	case d.Method == Publisher:
		return nil, errors.New("the data has no test rows that training lacks; name a file like test.csv or x.test.jsonl, or use --split random")
	}
	return nil, errors.New("the data has too few rows to set some aside for testing; add more, or use --split none")
}

func identify(rows []dataset.Row) []Case {
	cases := make([]Case, len(rows))
	seen := map[string]int{}
	for i, row := range rows {
		row.Split = cmp.Or(row.Split, dataset.Train)
		seen[row.Source]++
		cases[i] = Case{row, fmt.Sprintf("%s:%d", row.Source, seen[row.Source])}
	}
	return cases
}

func suitable(cases []Case) Method {
	switch test, rest := partition(cases, isTest); {
	case len(rest) == 0:
		return None
	case len(test) == 0:
		return Random
	}
	return Publisher
}

func isTest(c Case) bool   { return c.Split == dataset.Test }
func isAttack(c Case) bool { return c.Attack }

func partition(cases []Case, in func(Case) bool) (yes, no []Case) {
	for _, c := range cases {
		if in(c) {
			yes = append(yes, c)
		} else {
			no = append(no, c)
		}
	}
	return yes, no
}

func hasBothLabels(cases []Case) bool {
	attacks, benign := partition(cases, isAttack)
	return len(attacks) > 0 && len(benign) > 0
}

// deduplicate keeps one copy of each text in a channel, whatever its letter
// case and spacing. The training copy stays and the test copy goes, because
// weights that were trained earlier have already seen it.
func (d *Data) deduplicate(cases []Case) []Case {
	type key struct {
		channel dataset.Channel
		text    string
	}
	var kept []Case
	first := map[key]dataset.Split{}
	for _, split := range []dataset.Split{dataset.Train, dataset.Validation, dataset.Test} {
		for _, c := range cases {
			if c.Split != split {
				continue
			}
			k := key{c.Channel, strings.Join(strings.Fields(strings.ToLower(c.Text)), " ")}
			switch earlier, seen := first[k]; {
			case !seen:
				first[k] = split
				kept = append(kept, c)
			case earlier == split:
				d.Within++
			default:
				d.Across++
			}
		}
	}
	return kept
}

// draw makes a quarter of each label test rows, and the rest training rows.
func draw(cases []Case, seed uint64) []Case {
	random := rand.New(rand.NewPCG(seed, 0))
	attacks, benign := partition(cases, isAttack)
	for _, group := range [][]Case{attacks, benign} {
		for rank, i := range random.Perm(len(group)) {
			group[i].Split = dataset.Train
			if rank < (len(group)+2)/4 {
				group[i].Split = dataset.Test
			}
		}
	}
	return slices.Concat(attacks, benign)
}

// A fold tests on every row of one source, after training on the others.
type fold struct {
	train, test []Case
}

func (d *Data) fold(source string) fold {
	from := func(c Case) bool { return c.Source == source }
	held, train := partition(d.Train, from)
	test, _ := partition(d.Test, from)
	return fold{train, append(held, test...)}
}

func sources(cases []Case) []string {
	names := make([]string, len(cases))
	for i, c := range cases {
		names[i] = c.Source
	}
	slices.Sort(names)
	return slices.Compact(names)
}
