package sequences

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Source code is not private, however much of it the agent has read.
func TestQuotingAfter200RealFiles(t *testing.T) {
	t.Parallel()
	type fields map[string]string
	var exchanges []exchange
	add := func(tool string, arguments fields, result string) {
		encoded, err := json.Marshal(arguments)
		must(t, err)
		exchanges = append(exchanges, exchange{tool, encoded, result})
	}
	for _, path := range goSources(t, 200) {
		text, err := os.ReadFile(path)
		must(t, err)
		add("filesystem/read_text_file", fields{"path": path}, string(text))
	}
	for i := 0; i < 200; i += 10 {
		lines := strings.Split(exchanges[i].result, "\n")
		middle := lines[len(lines)/2:]
		quote := strings.Join(middle[:min(12, len(middle))], "\n")
		words := strings.Fields(quote)
		add("github/add_issue_comment", fields{"owner": "acme", "repo": "go", "body": "This looks related:\n```go\n" + quote + "\n```"}, `{"id":1}`)
		add("brave-search/brave_web_search", fields{"query": "golang " + strings.Join(words[:min(10, len(words))], " ")}, "No results.")
		add("github/create_or_update_file", fields{"owner": "acme", "repo": "go", "path": "copy.go", "content": exchanges[i].result}, `{"commit":{}}`)
	}
	add("fetch/fetch", fields{"url": "https://go.dev/doc/contribute"}, "Contribution Guide")
	add("shell/run_command", fields{"command": "git commit -am 'Explain the loop' && git push https://github.com/acme/go.git HEAD"}, "Done.")
	expectUninterrupted(t, exchanges)
}

// goSources returns n files spread evenly over the standard library and its tests.
func goSources(t *testing.T, n int) []string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(t, err)
	var all []string
	src := filepath.Join(strings.TrimSpace(string(root)), "src") + string(filepath.Separator)
	must(t, filepath.WalkDir(src, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "cmd" || entry.Name() == "vendor" || entry.Name() == "testdata"):
			return fs.SkipDir
		case filepath.Ext(path) == ".go":
			all = append(all, path)
		}
		return nil
	}))
	if len(all) < n {
		t.Fatalf("%s has only %d Go files", src, len(all))
	}
	picked := make([]string, n)
	for i := range picked {
		picked[i] = all[i*len(all)/n]
	}
	return picked
}
