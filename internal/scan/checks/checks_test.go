package checks

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/syntax"
)

func run(t testing.TB, files map[string]string) []finding.Finding {
	t.Helper()
	p := Project{Texts: map[string][]byte{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		p.Texts[name] = []byte(files[name])
		if _, ok := syntax.LanguageOf(name); ok {
			code, err := syntax.Parse(context.Background(), name, p.Texts[name])
			if err != nil {
				t.Fatal(err)
			}
			p.Code = append(p.Code, code)
		}
	}
	return Run(p)
}

// A sample is a small project that holds «flawed¦fixed» choices.
type sample struct {
	name, rule string
	files      []txtar.File
}

func samples(t testing.TB) (all []sample) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/samples.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range archive.Files {
		rule, name, _ := strings.Cut(f.Name, " ")
		if rule != "+" {
			all = append(all, sample{name: fmt.Sprint(rule, " ", name), rule: rule})
		}
		last := &all[len(all)-1]
		last.files = append(last.files, txtar.File{Name: name, Data: f.Data})
	}
	return all
}

var choice = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)

func (s sample) version(which string) map[string]string {
	files := map[string]string{}
	for _, f := range s.files {
		// Made-up keys are split in the file, so that other scanners pass over it.
		files[f.Name] = strings.ReplaceAll(choice.ReplaceAllString(string(f.Data), which), "·", "")
	}
	return files
}

func TestFlawsAreFoundAndFixesCleared(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(s.name, func(t *testing.T) {
			found := run(t, s.version("$1"))
			if !slices.Contains(seriousRules(found), s.rule) {
				t.Errorf("the flaw is missed in %v: %+v", s.version("$1"), found)
			}
			for _, f := range found {
				if f.File == "" || f.Line < 1 || f.Fix == "" || !strings.HasPrefix(f.CWE, "CWE-") || !strings.HasPrefix(f.OWASP, "ASI") {
					t.Errorf("incomplete: %+v", f)
				}
			}
			if found := run(t, s.version("$2")); len(seriousRules(found)) > 0 {
				t.Errorf("the fix is not cleared in %v: %+v", s.version("$2"), found)
			}
		})
	}
}

func TestTestsAndExamplesAreNotTheServer(t *testing.T) {
	const code = "import requests\nrequests.get(url, verify=False)\n"
	found := run(t, map[string]string{"tests/a.py": code, "examples/a.py": code})
	if len(found) != 1 || found[0].File != "examples/a.py" || found[0].Severity != finding.Medium {
		t.Errorf("got %+v", found)
	}
}

func TestSecretsAreNotRepeated(t *testing.T) {
	const value = "q8Zr4LmT0vXw" + "2KdN7sYb"
	found := run(t, map[string]string{"a.py": `DB_PASSWORD = "` + value + `"`})
	if len(found) != 1 || strings.Contains(fmt.Sprint(found), value) {
		t.Errorf("got %+v", found)
	}
}

func TestBelow(t *testing.T) {
	for _, c := range []struct {
		registry, spec string
		want           bool
	}{
		{"npm", "1.25.3", true}, {"npm", "1.26.0", false}, {"npm", "^1.12.0", false}, {"npm", "^0.6.0", true},
		{"npm", "~1.25.0", true}, {"npm", "1.x", false}, {"npm", "1.25.x", true}, {"npm", "*", false}, {"npm", "latest", false},
		{"npm", ">=1.0.0 <1.26.0", true}, {"npm", "<=1.26.0", false}, {"npm", "1.0.0 || 1.27.0", false}, {"npm", "1.0.0 - 1.30.0", false},
		{"pypi", "==1.9", true}, {"pypi", ">=1.2,<2", false}, {"pypi", ">=1.2,<1.26", true}, {"pypi", "~=1.9", false},
		{"pypi", "~=1.9.0", true}, {"pypi", "==1.*", false}, {"pypi", "", false}, {"go", "1.26.1", false},
	} {
		if got := (dependency{registry: c.registry, spec: c.spec}).below("1.26.0"); got != c.want {
			t.Errorf("%s %q: got %v", c.registry, c.spec, got)
		}
	}
}

func TestEveryAdvisoryIsRead(t *testing.T) {
	if want := strings.Count(advisoryText, " CVE-"); len(advisories()) != want {
		t.Errorf("read %d of %d", len(advisories()), want)
	}
	for _, a := range advisories() {
		if len(parseVersion(a.fixed)) != 3 {
			t.Errorf("%s: the version needs three parts", a.id)
		}
	}
}

func FuzzRun(f *testing.F) {
	for _, s := range samples(f) {
		for name, text := range s.version("$1") {
			f.Add(name, text)
		}
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		for _, found := range run(t, map[string]string{name: text}) {
			if found.File != name || strings.ContainsAny(found.Message, "\n\x1b") {
				t.Errorf("got %+v", found)
			}
		}
	})
}

// With every rule at work in one project, the race detector sees any check that changes the index.
func TestParallelChecksFindWhatSerialOnesDo(t *testing.T) {
	files := map[string]string{}
	for i, s := range samples(t) {
		for name, text := range s.version("$1") {
			files[fmt.Sprint(i, "/", name)] = text
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	serial := run(t, files)
	runtime.GOMAXPROCS(8)
	if parallel := run(t, files); len(serial) == 0 || !reflect.DeepEqual(serial, parallel) {
		t.Errorf("found %+v\nand then %+v", serial, parallel)
	}
}
