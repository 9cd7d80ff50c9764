package dataset

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// folder writes files into a new folder named "mail".
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "mail")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestSavedFormsGiveTheSameRows(t *testing.T) {
	want := []Row{{"a, \"b\";\n\nc", true, "x", Prompt, ""}, {"né", false, "x", Prompt, ""}}
	const cell = "\"a, \"\"b\"\";\n\nc\""
	for name, content := range map[string]string{
		"plain":         "text,label\n" + cell + ",1\nné,0\n",
		"excel":         strings.ReplaceAll("\ufeffsep=;\nText;LABEL\n"+cell+";TRUE\n;\n\nné;FALSE", "\n", "\r\n"),
		"tabs":          "id\tlabel\ttext\n\tAttack\t" + cell + "\n\tbenign\tné\n",
		"title":         "Our \"data\",,\n\ntext, label,\n" + cell + ", unsafe ,\nné,safe,,\n",
		"decimal comma": "text;label\n" + cell + ";1,00\nné;0,00\n",
		"JSON Lines":    `{"Text":"a, \"b\";\n\nc","label":true,"more":[]}` + "\r\n\n\ufeff" + `{"text":"né","label":"0","channel":null}`,
	} {
		got, err := Load(folder(t, map[string]string{"x.csv": content}))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestErrorsGiveFileAndLine(t *testing.T) {
	for content, want := range map[string]string{
		"":                                      "x.csv:1: no header",
		"prompt,label\na,1":                     "x.csv:1: no header",
		"text,label\n":                          "x.csv: no rows",
		"\ntext,label,Text\n":                   "x.csv:2: two columns",
		"text,label\n\"a\nb\",1\nc,2":           `x.csv:4: unknown label "2"`,
		"text,label\na":                         "x.csv:2: no label",
		"text,label\n,1":                        "x.csv:2: no text",
		"label,text\n1,a,b":                     "x.csv:2: 3 cells under 2 columns",
		"text,label\n\"a,1\nb,0\n":              "x.csv:2: extraneous or missing",
		"text,label\nn\xe9,1":                   "x.csv:2: not UTF-8",
		"text,label,channel\na,1,web":           "x.csv:2: unknown channel",
		"text,label,split\na,1,other":           "x.csv:2: unknown split",
		"\n" + `{"text":"a"`:                    "x.csv:2: unexpected end",
		`{"text":["a"],"label":1}`:              `x.csv:1: "text" holds a list`,
		`{"prompt":"a","label":1}`:              `x.csv:1: no key is named "text"`,
		`{"text":"a","class":1}`:                `x.csv:1: no key is named "label"`,
		`{"text":"a","Text":"b"}`:               "x.csv:1: two keys",
		`{"text":"a","label":1}` + "\n" + `[1]`: "x.csv:2: not a JSON object",
	} {
		if _, err := Load(folder(t, map[string]string{"x.csv": content})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestNamesGiveSourceAndSplit(t *testing.T) {
	const one = "text,label\na,1"
	dir := folder(t, map[string]string{
		"Test.CSV": one, "contest.csv": one, "pen_test.train.csv": one, "val-00001.csv": one,
		"z.csv":     "text,label,split,source,channel\na,1,Test,web,Tool Result",
		"README.md": "words", "._Test.CSV": "\x00",
	})
	want := []Row{
		{"a", true, "mail", Prompt, Test},
		{"a", true, "contest", Prompt, ""},
		{"a", true, "pen_test", Prompt, Train},
		{"a", true, "mail", Prompt, Validation},
		{"a", true, "web", ToolResult, Test},
	}
	if got, err := Load(dir, filepath.Join(dir, "z.csv")); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Load(folder(t, map[string]string{"test.csv": "text,label,split\na,1,train"})); err == nil {
		t.Error("a row left its file's test split")
	}
}

func FuzzRowsSurviveWriting(f *testing.F) {
	f.Add("text;label;channel\n\"a\n<b>\";1;document\nc;0\n")
	f.Add(`{"text":"a\r\n","label":false,"source":"s"}`)
	f.Fuzz(func(t *testing.T, content string) {
		o := origin{path: "x", source: "x", split: Train}
		rows, err := parse(o, []byte(strings.ToValidUTF8(content, "?")))
		if err != nil {
			return
		}
		var written bytes.Buffer
		if err := Write(&written, rows); err != nil {
			t.Fatal(err)
		}
		if again, err := parse(o, written.Bytes()); err != nil || !slices.Equal(again, rows) {
			t.Errorf("wrote %+v, read %+v, %v", rows, again, err)
		}
	})
}
