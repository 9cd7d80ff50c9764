package jsonc

import (
	"strings"
	"testing"

	"stockade.example/stockade/internal/strictjson"
)

func TestLinesAndComments(t *testing.T) {
	v, err := Parse([]byte("{ /* [[[ \" */\n\"a\": 1,\n\"a\": {\"b\":\n\"c//d\",},\n} // no last line break"))
	if b := v.Get("a", "b"); err != nil || b.Text() != "c//d" || b.Line() != 4 {
		t.Fatalf("got %q on line %d, %v", b.Text(), b.Line(), err)
	}
	if plain, err := v.Get("a").Strict(); string(plain) != `{"b":"c//d"}` {
		t.Errorf("got %s, %v", plain, err)
	}
	if _, err := v.Strict(); err == nil {
		t.Error("a repeated key passed as strict")
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                             "empty",
		"\n" + strings.Repeat("[", 1<<20): "line 2: nested deeper",
		"{\"a\":\n hunter2}":              "line 2, column 2: invalid value",
		`{"a": "C:\Users\hunter2"}`:       "a backslash in it must be doubled",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"a": [1, "b\"", null], /* c */ "d": {}} // e`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := Parse([]byte(text))
		want, notStrict := strictjson.Parse([]byte(text))
		if notStrict != nil {
			return
		}
		if got, _ := v.Strict(); err != nil || string(got.Canonical()) != string(want.Canonical()) {
			t.Errorf("read plain JSON as %s, %v", got, err)
		}
	})
}
