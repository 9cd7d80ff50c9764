package shell

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

var codeBlock = regexp.MustCompile("(?s)```(?:sh|bash|shell|zsh)\n(.*?)```")

func commandsIn(file string) (commands []string) {
	kind := filepath.Ext(file)
	if !oneOf(kind, ".sh .bash .md") && filepath.Base(file) != "package.json" {
		return nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil
	}
	switch kind {
	case ".md":
		for _, match := range codeBlock.FindAllSubmatch(data, -1) {
			commands = append(commands, string(match[1]))
		}
	case ".json":
		var manifest struct{ Scripts map[string]string }
		if json.Unmarshal(data, &manifest) == nil {
			for _, script := range manifest.Scripts {
				commands = append(commands, script)
			}
		}
	default:
		commands = append(commands, string(data))
	}
	return commands
}

// TestSweep lists the severe findings in the real commands under $STOCKADE_SWEEP, a list of folders.
func TestSweep(t *testing.T) {
	roots := filepath.SplitList(os.Getenv("STOCKADE_SWEEP"))
	if len(roots) == 0 {
		t.Skip("STOCKADE_SWEEP is not set")
	}
	seen, flagged := map[string]bool{}, 0
	for _, root := range roots {
		err := filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
			for _, command := range commandsIn(file) {
				if seen[command] {
					continue
				}
				seen[command] = true
				if rules := severeRules(new(Allowance).Command(command)); rules != nil {
					flagged++
					t.Logf("%s: %v: %.160q", file, rules, command)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("%d of %d distinct commands flagged", flagged, len(seen))
	if flagged*50 > len(seen) {
		t.Error("over 2% were flagged")
	}
}
