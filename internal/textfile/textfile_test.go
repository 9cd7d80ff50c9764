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
	Runs int      `yaml:"runs"`
	Fast *bool    `yaml:"fast"`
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
		"name: a\x00":                        "zero byte",
		"name: [a]":                          "f.yaml:1:7: this must be text",
		"list: a b":                          "this must be a list",
		"runs: many":                         "this must be a whole number",
		"fast: yes":                          "this must be true or false",
		"hello":                              "this must be keys with values",
		"list:\n\t- a":                       "indent with spaces",
		"```yaml\nname: a\n```":              "remove the lines of ```",
		"list: [a, “{b}”]":                   "curly quotes",
		`list: ["C:\Users\a", "b"]`:          "single quotes",
		"name:\u00a0a\nlist: []":             "no-break space",
		"// note\n{\"name\": \"a\"}":         "remove the comment",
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

func TestVersions(t *testing.T) {
	for content, want := range map[string]string{
		"version: 1":             "",
		"version: '1'":           "",
		"name: a\nversion: 1.0":  "",
		"name: a":                `f: no version; start the file with "version: 1"`,
		"later: key\nversion: 2": "f:2: the file's format is version 2, and this release reads version 1; upgrade",
		"version: 1.10":          `version is "1.10"`,
		"version: 0":             `write "version: 1"`,
		"version: [1]":           `write "version: 1"`,
		"version:":               `write "version: 1"`,
	} {
		doc, err := ParseYAML("f", []byte(content))
		if err != nil {
			t.Fatal(err)
		}
		if err := doc.RequireVersion(1); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
		if stated := strings.Contains(content, "version"); (doc.CheckVersion(1) != nil) != (stated && want != "") {
			t.Errorf("%q: CheckVersion gave %v", content, doc.CheckVersion(1))
		}
	}
}
