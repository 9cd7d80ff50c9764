package scan_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"stockade.example/stockade/internal/scan/finding"
)

// officialSchema returns OASIS's schema as go-sarif carries it. That library
// would validate only what it had decoded, and not the bytes that we wrote.
func officialSchema(t *testing.T) *gojsonschema.Schema {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	must(t, err)
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(strings.TrimSpace(string(dir)), "schema.go"), nil, 0)
	must(t, err)
	var text string
	for n := range ast.Preorder(file) {
		if literal, ok := n.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			part, err := strconv.Unquote(literal.Value)
			must(t, err)
			text += part
		}
	}
	schema, err := gojsonschema.NewSchema(gojsonschema.NewStringLoader(text))
	must(t, err)
	if result, _ := schema.Validate(gojsonschema.NewStringLoader(`{"version": "2.1.0", "runs": [{}]}`)); result.Valid() {
		t.Fatal("the schema accepts a run with no tool")
	}
	return schema
}

func TestFormatsAgree(t *testing.T) {
	t.Parallel()
	schema := officialSchema(t)
	dir := folder(t, map[string]string{
		"server/a b#é%.py": flawedPython, "server/b.js": flawedJavaScript, "server/c.rs": "", "server/tools.json": `[{"name": "add", "description": "` + poison + `"}]`,
		"mcp.json":   `{"servers": {"a": {"command": "npx a"},` + "\n" + `"b": {"url": "http://nas"}, "c": {"url": "http://acme.example"}}}`,
		"clean.json": `[{"name": "add"}]`, "unread/a.rs": "fn main() {}",
	})
	for _, c := range []struct {
		path             string
		status, findings int
	}{{"server", 1, 3}, {"mcp.json", 1, 3}, {"clean.json", 0, 0}, {"unread", 2, 0}} {
		t.Run(c.path, func(t *testing.T) {
			output := func(format string) string {
				o := scan(t, "--format", format, filepath.Join(dir, c.path))
				if o.status != c.status {
					t.Fatalf("%s: status %d, want %d\n%s%s", format, o.status, c.status, o.stdout, o.stderr)
				}
				return o.stdout
			}
			want := fromJSON(t, output("json"))
			if len(want) != c.findings {
				t.Fatalf("got %q, want %d findings", want, c.findings)
			}
			if got := fromText(output("text")); !slices.Equal(got, want) {
				t.Errorf("the text has %q, and the JSON %q", got, want)
			}
			log := output("sarif")
			if result, err := schema.Validate(gojsonschema.NewStringLoader(log)); err != nil || !result.Valid() {
				t.Fatal(result.Errors(), err)
			}
			if got := fromSARIF(t, log, c.status != 2); !slices.Equal(got, want) {
				t.Errorf("the SARIF has %q, and the JSON %q", got, want)
			}
		})
	}
}

func fromJSON(t testing.TB, text string) (all []string) {
	var report struct{ Findings []finding.Finding }
	must(t, json.Unmarshal([]byte(text), &report))
	for _, f := range report.Findings {
		line := fmt.Sprintf("%s %s at %s:%d (%s, %s)", strings.ToUpper(string(f.Severity)), f.Rule, f.File, f.Line, f.CWE, f.OWASP)
		for _, step := range f.Trace {
			line += fmt.Sprintf(" %s:%d", step.File, step.Line)
		}
		all = append(all, line)
	}
	return all
}

func fromText(text string) (all []string) {
	for _, m := range regexp.MustCompile(`(?m)^((?:CRITICAL|HIGH|MEDIUM|LOW) .*)|^ +\d+\.( .*?:\d+)`).FindAllStringSubmatch(text, -1) {
		if m[1] != "" {
			all = append(all, m[1])
		} else {
			all[len(all)-1] += m[2]
		}
	}
	return all
}

func fromSARIF(t *testing.T, text string, complete bool) (all []string) {
	log, err := sarif.FromString(text)
	must(t, err)
	run := log.Runs[0]
	if got := *run.Invocations[0].ExecutionSuccessful; got != complete {
		t.Errorf("executionSuccessful is %t", got)
	}
	place := func(l *sarif.Location) string {
		u, err := url.Parse(*l.PhysicalLocation.ArtifactLocation.URI)
		must(t, err)
		return fmt.Sprintf("%s:%d", u.Path, *l.PhysicalLocation.Region.StartLine)
	}
	var raw struct {
		Runs []struct {
			Results []struct{ Properties map[string]any }
		}
	}
	must(t, json.Unmarshal([]byte(text), &raw))
	for i, r := range run.Results {
		rule := run.Tool.Driver.Rules[r.RuleIndex]
		if *rule.ID != *r.RuleID {
			t.Errorf("the result of %s points at %s", *r.RuleID, *rule.ID)
		}
		grade := fmt.Sprint(r.Level, " ", raw.Runs[0].Results[i].Properties["security-severity"])
		severity := map[string]string{"error 9.5": "CRITICAL", "error 8.0": "HIGH", "warning 5.5": "MEDIUM", "note 2.0": "LOW"}[grade]
		cwe, owasp := strings.TrimPrefix(rule.Properties.Tags[1], "external/cwe/cwe-"), strings.TrimPrefix(rule.Properties.Tags[2], "external/owasp/asi")
		line := fmt.Sprintf("%s %s at %s (CWE-%s, ASI%s)", severity, *r.RuleID, place(r.Locations[0]), cwe, owasp)
		for _, flow := range r.CodeFlows {
			for _, step := range flow.ThreadFlows[0].Locations {
				line += " " + place(step.Location)
			}
		}
		all = append(all, line)
	}
	return all
}

func TestHostileFilesHideNoOther(t *testing.T) {
	t.Parallel()
	o := scan(t, folder(t, map[string]string{
		"server.py":  flawedPython,
		"broken.py":  "x = 1\ndef (:\n",
		"deep.js":    "x = " + strings.Repeat("(", 50_000),
		"deep.go":    "package p\nvar x = " + strings.Repeat("[]any{", 50_000),
		"huge.py":    strings.Repeat("#", 17<<20),
		"tools.json": strings.Repeat("[", 1<<20),
	}))
	for _, want := range []string{"shell.injection at server.py:7", "broken.py", "deep.js", "deep.go", "huge.py: larger than", "tools.json: no tools were read"} {
		if o.status != 1 || !strings.Contains(o.stdout, want) {
			t.Errorf("status %d, and no %q in:\n%s%s", o.status, want, o.stdout, o.stderr)
		}
	}
}
