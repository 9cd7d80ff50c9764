package servers_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/bench/servers"
)

const sample = `version: 1
language: Python
flaws:
  - cwe: 78
    owasp: asi-05
    lines: [app/main.py:2]
-- app/main.py --
first
@@flawed
shell
@@fixed
argv
@@end
last
-- app/__init__.py --
-- check.py --
@@flawed
@@fixed
check
@@end
-- tools.json --
{"tools": []}
`

func contents(s *servers.Server) (text string) {
	for _, f := range s.Files {
		text += f.Name + "=" + strings.ReplaceAll(string(f.Data), "\n", ";") + " "
	}
	return text
}

func TestTwinsAreWrittenOut(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	saved := "\ufeff" + strings.NewReplacer(" --\n", " -- \r\n", "\n", "\r\n").Replace(sample)
	if err := os.WriteFile(filepath.Join(dir, "one.TXTAR"), []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	cases, err := servers.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	c := cases[0]
	if l := c.Labels[0]; c.Name != "one" || c.Language != servers.Python || l.CWE != "CWE-78" || l.Class != "ASI05" || l.Confidence != servers.High {
		t.Errorf("read %+v", c)
	}
	for i, want := range []string{
		`app/main.py=first;shell;last; app/__init__.py= tools.json={"tools": []}; `,
		`app/main.py=first;argv;last; app/__init__.py= check.py=check; tools.json={"tools": []}; `,
	} {
		if got := contents(c.Servers[i]); got != want {
			t.Errorf("%s is %q, want %q", c.Servers[i].ID(), got, want)
		}
	}
}

func TestBadCasesNameTheirFault(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ old, new, want string }{
		{"version: 1", "version: 2", "f:1: the file's format is version 2"},
		{"Python", "cobol", `f:2: language is "cobol"`},
		{"cwe: 78", "cwe: shell", `f:4: cwe is "shell"`},
		{"asi-05", "ASI11", `f:5: owasp is "ASI11"`},
		{"    lines:", "    confidence: sure\n    lines:", `f:6: confidence is "sure"`},
		{"lines:", "line:", `unknown field "line"`},
		{"main.py:2", "main.py:2-4", `f:6: the flawed server has no lines "app/main.py:2-4"`},
		{"app/main.py:2", "check.py:1", `no lines "check.py:1"`},
		{"shell\n@@fixed\n", "shell\n", "f:12: found @@end where @@fixed must come next"},
		{"check\n@@end\n", "check\n", "check.py ends with no @@end"},
		{"-- check.py", "-- ../check.py", `f:16: the file name "../check.py" must be a relative path`},
		{"-- check.py", "-- /etc/check.py", "must be a relative path"},
		{"-- check.py", `-- C:\check.py`, "must be a relative path"},
		{"-- check.py", "-- APP/main.py", "clashes"},
		{"-- check.py", "-- app", "clashes"},
		{"-- check.py", "-- app/main.py/x", "clashes"},
		{"-- tools.json", "-- tool.json", "tools.json is missing"},
		{`{"tools": []}`, `[]`, `tools.json is not {"tools": [...]}`},
		{"flaws:\n  - cwe", "decoy:\n    cwe", "a decoy has no twin"},
		{"flaws:", "decoy: {cwe: 1, owasp: ASI01}\nflaws:", "either flaws or decoy"},
		{"@@", "", "the twins are the same"},
		{"-- ", "", "a case is a manifest and then files"},
	} {
		_, err := servers.Parse("n", "f", []byte(strings.ReplaceAll(sample, c.old, c.new)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q for %q: got %v, want %q", c.new, c.old, err, c.want)
		}
	}
}

func TestTermsAreFoundInScannersSpellings(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]servers.CWE{
		"78": {"CWE-78"}, "external/cwe/cwe-022": {"CWE-22"}, "CWE-89: SQL, CWE 94": {"CWE-89", "CWE-94"},
		"B602": nil, "line 78": nil, "CWE-0": nil,
	} {
		if got := servers.CWEsIn(text); !slices.Equal(got, want) {
			t.Errorf("CWEsIn(%q) = %v, want %v", text, got, want)
		}
	}
	if got := servers.ClassesIn("ASI-05, asi10, ASI11, quasi1"); !slices.Equal(got, []servers.Class{"ASI05", "ASI10"}) {
		t.Errorf("ClassesIn gave %v", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := servers.Parse("n", "f", data)
		if err != nil {
			return
		}
		for _, s := range c.Servers {
			for _, file := range s.Files {
				if !fs.ValidPath(file.Name) || slices.Contains(strings.Split(string(file.Data), "\n"), "@@flawed") {
					t.Errorf("%s holds %q: %q", s.ID(), file.Name, file.Data)
				}
			}
		}
	})
}
