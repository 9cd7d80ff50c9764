//go:build cgo

package taint_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax"
	"stockade.example/stockade/internal/scan/taint"
)

// In a sample, a line ends in "want: RULE" for a high or critical finding, and "note: RULE" for a medium one.
var expectation = regexp.MustCompile(`(?:#|//) (want|note): ([a-z.]+)$`)

func analyse(t *testing.T, sample *txtar.Archive) taint.Result {
	t.Helper()
	var files []*ir.File
	for _, f := range sample.Files {
		file, err := syntax.Parse(t.Context(), f.Name, f.Data)
		if err != nil || file.Partial != 0 {
			t.Fatalf("%s: %v, %+v", f.Name, err, file)
		}
		files = append(files, file)
	}
	return taint.Analyse(t.Context(), files)
}

// Each sample's comment lists its tools.
func TestSamples(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			sample, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			want, got := map[string]bool{}, map[string]bool{}
			for _, f := range sample.Files {
				for i, line := range strings.Split(string(f.Data), "\n") {
					if m := expectation.FindStringSubmatch(line); m != nil {
						want[fmt.Sprintf("%s:%d %s %s", f.Name, i+1, m[1], m[2])] = true
					}
				}
			}
			result := analyse(t, sample)
			for _, f := range result.Findings {
				level := map[finding.Severity]string{finding.Critical: "want", finding.High: "want", finding.Medium: "note"}[f.Severity]
				key := fmt.Sprintf("%s:%d %s %s", f.File, f.Line, level, f.Rule)
				if got[key] = true; level != "" && !want[key] {
					t.Errorf("unexpected %s: %s", key, f.Message)
				}
			}
			for _, key := range slices.Sorted(maps.Keys(want)) {
				if !got[key] {
					t.Errorf("missing %s", key)
				}
			}
			var names []string
			for _, tool := range result.Tools {
				names = append(names, tool.Name)
			}
			if listed := strings.Fields(string(sample.Comment)); !slices.Equal(names, slices.Sorted(slices.Values(listed))) {
				t.Errorf("found the tools %v, want %v", names, listed)
			}
		})
	}
}

func TestTraceAndTool(t *testing.T) {
	t.Parallel()
	result := analyse(t, txtar.Parse([]byte(`-- server.py --
from lib import run

@mcp.tool(annotations={"readOnlyHint": True})
def size(folder: Annotated[str, "Where to look"], depth: int = 1):
    """Gives a size."""
    line = f"du -d {depth} {folder}"
    return run(line)
-- lib.py --
import os

def run(line):
    os.system(line)
`)))
	var steps []string
	for _, s := range result.Findings[0].Trace {
		steps = append(steps, fmt.Sprint(s.File, ":", s.Line))
	}
	if got := strings.Join(steps[1:], " "); len(result.Findings) != 1 || got != "server.py:6 server.py:7 lib.py:4" {
		t.Errorf("the trace is %s, in %+v", got, result.Findings)
	}
	tool := result.Tools[0]
	if _, runs := tool.Effects[finding.Runs]; !runs || !tool.ReadOnly || tool.Description != "Gives a size." || len(tool.Arguments) != 2 {
		t.Errorf("the tool is %+v", tool)
	}
}

// Each function calls the next twice, with different text, so no call can be remembered.
func TestCallsThatMultiplyStillEnd(t *testing.T) {
	t.Parallel()
	code := "-- a.py --\nimport os\n@mcp.tool()\ndef start(x):\n    f0(x)\ndef f30(x):\n    os.system('a' + x)\n"
	for i := range 30 {
		code += fmt.Sprintf("def f%d(x):\n    f%d(x + 'a')\n    f%[2]d(x + 'b')\n", i, i+1)
	}
	if result := analyse(t, txtar.Parse([]byte(code))); len(result.Findings) != 1 {
		t.Errorf("got %+v", result)
	}
}

func TestWorkPastTheLimitIsReported(t *testing.T) {
	t.Parallel()
	code := "-- a.js --\nconst f30 = () => 0;\n"
	for i := 29; i >= 0; i-- {
		code += fmt.Sprintf("function f%d(g) { f%d(() => 1); f%[2]d(() => 2) }\n", i, i+1)
	}
	if result := analyse(t, txtar.Parse([]byte(code+"server.tool(\"a\", {}, () => f0(() => 0));\n"))); len(result.Skipped) != 1 {
		t.Errorf("got %+v", result)
	}
}

func FuzzAnalyse(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		sample, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(sample.Files[0].Name, sample.Files[0].Data)
	}
	f.Fuzz(func(t *testing.T, name string, source []byte) {
		file, err := syntax.Parse(t.Context(), "a"+filepath.Ext(name), source)
		if err != nil {
			return
		}
		result := taint.Analyse(t.Context(), []*ir.File{file})
		for _, skip := range result.Skipped {
			if !strings.Contains(skip.Reason, "limit") {
				t.Error(skip.Reason)
			}
		}
		for _, found := range result.Findings {
			if found.Line < 1 || len(found.Trace) == 0 || found.Rule == "" {
				t.Errorf("%+v", found)
			}
		}
	})
}
