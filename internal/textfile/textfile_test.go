package textfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type sample struct {
	Name string   `yaml:"name"`
	List []string `yaml:"list"`
}

func load(t *testing.T, content string) (sample, error) {
	t.Helper()
	var s sample
	path := filepath.Join(t.TempDir(), "f.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	doc, err := ReadYAML(path)
	if err == nil {
		err = Decode(doc, &s)
	}
	return s, err
}

func TestSavedFormsReadTheSame(t *testing.T) {
	for _, content := range []string{
		"name: é", "\ufeffname: é\r\n", "# c\rname: é\r", "---\nname: é\n...\n",
		"\xff\xfen\x00a\x00m\x00e\x00:\x00 \x00\xe9\x00",
	} {
		if s, err := load(t, content); err != nil || s.Name != "é" {
			t.Errorf("%q gave %q, %v", content, s.Name, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for content, want := range map[string]string{
		"name: a\nnmae: b":                   `f.yaml:2:1: unknown field "nmae"`,
		"name: a\nname: b":                   "f.yaml:2:1",
		"name: a\nlist: [\xe9]":              "f.yaml:2: not UTF-8",
		"name: a\n---\nname: b":              "second YAML document",
		"# nothing":                          "empty",
		"name: *.txt":                        "put it in quotes",
		"name: *\nlist: [a]":                 "put it in quotes",
		"list: " + strings.Repeat("[", 1000): "limit of 64 levels",
		strings.Repeat("#", 2<<20):           "limit of 1048576 bytes",
		bomb:                                 "limit of 500000 values",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gave %v, want %q", content, err, want)
		}
	}
}
