package shell

import (
	"slices"
	"strings"
	"testing"
)

func TestAScriptThatKeepsChangingFolderIsReadToItsEnd(t *testing.T) {
	script := "cd /srv/Notes\n" + strings.Repeat("cd \"$ROOT/src\" && grep -rn TODO server | sort > /tmp/todo.txt\n", 1500) + "cat plan.md"
	r := new(Allowance).Command(script)
	if len(r.Findings) > 0 {
		t.Errorf("found %v", r.Findings)
	}
	// The folder that it started from may be labelled private.
	if want := "/srv/Notes/" + unknown + "/" + unknown + "/src/plan.md"; !slices.Contains(r.Words, want) {
		t.Errorf("the last word is %.200q, want %q", r.Words[len(r.Words)-1], want)
	}
}
