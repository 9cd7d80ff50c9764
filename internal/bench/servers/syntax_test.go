package servers_test

import (
	"encoding/json"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"stockade.example/stockade/internal/bench/servers"
	"stockade.example/stockade/internal/testkit"
)

// These parse the files that they are given, and run none.
const (
	parsePython = `
import ast, sys
for name in sys.argv[1:]:
    ast.parse(open(name, encoding="utf-8").read(), name)`
	parseScripts = `
const ts = require(process.argv[1]);
for (const name of process.argv.slice(2)) {
  const source = ts.createSourceFile(name, ts.sys.readFile(name), ts.ScriptTarget.Latest);
  for (const d of source.parseDiagnostics) {
    console.log(name, ts.flattenDiagnosticMessageText(d.messageText, " "));
    process.exitCode = 1;
  }
}`
)

func TestEveryFileParses(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var python, scripts []string
	for _, s := range servers.All(builtin(t)) {
		if err := s.Write(filepath.Join(dir, s.ID())); err != nil {
			t.Fatal(err)
		}
		for _, f := range s.Files {
			var err error
			switch name := path.Join(s.ID(), f.Name); path.Ext(name) {
			case ".py":
				python = append(python, name)
			case ".ts", ".js", ".mjs", ".cjs":
				scripts = append(scripts, name)
			case ".go":
				_, err = parser.ParseFile(token.NewFileSet(), name, f.Data, 0)
			case ".json":
				err = json.Unmarshal(f.Data, &json.RawMessage{})
			case ".toml":
				err = toml.Unmarshal(f.Data, &struct{}{})
			}
			if err != nil {
				t.Errorf("%s, %s: %v", s.ID(), f.Name, err)
			}
		}
	}
	run := func(program string, args, files []string) {
		cmd := exec.Command(testkit.Program(t, program), append(args, files...)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil || len(files) == 0 {
			t.Errorf("%s, on %d files: %v\n%s", program, len(files), err, out)
		}
	}
	run("python3", []string{"-I", "-c", parsePython}, python)
	typescript := filepath.Join(testkit.Root(), "test", "interop", "peers", "node_modules", "typescript")
	if _, err := os.Stat(typescript); err != nil {
		testkit.Missing(t, "this test needs TypeScript; run test/interop/install.sh")
	}
	run("node", []string{"-e", parseScripts, typescript}, scripts)
}
