package program

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFill(t *testing.T) {
	got := Fill([]string{"{server}", "exec {server}", "--in={dir}"}, []string{"a b", "it's"}, "{dir}", "{server}")
	if want := []string{"a b", "it's", `exec 'a b' 'it'\''s'`, "--in={server}"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNameFaultsAreNamed(t *testing.T) {
	for name, want := range map[string]string{"": "missing or empty", "prüfer": "ASCII", "_mine": "starting with a letter"} {
		if err := CheckName(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", name, err, want)
		}
	}
}

func TestFind(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	dir, name := filepath.Split(self)
	t.Chdir(dir)
	t.Setenv("PATH", "")
	for _, from := range []string{dir, "."} {
		if got, err := Find("./"+name, from); err != nil || got != self {
			t.Errorf("from %s: got %q, %v", from, got, err)
		}
	}
	if _, err := Find(name, dir); err == nil || !strings.Contains(err.Error(), "write ./"+name) {
		t.Errorf("a bare name beside the file gave %v", err)
	}
}
