//go:build cgo

package syntax

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax/cst"
)

var languages = []struct{ path, examples string }{
	{"a.py", "python"}, {"a.js", "javascript"}, {"a.ts", "typescript"}, {"a.go", "go"},
}

// examples reads paragraphs, each of source and then "=>" and what it lowers to.
func examples(t testing.TB, name string) []string {
	text, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n\n")
}

func lower(t *testing.T, path, source string) *ir.File {
	t.Helper()
	f, err := Parse(t.Context(), path, []byte(source))
	if err == nil {
		err = validate(f, []byte(source))
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// callsOf returns the lines on which a function or method of that name is called.
func callsOf(f *ir.File, name string) []int32 {
	var lines []int32
	for n := range f.Body.All() {
		if n.Op == ir.Call && n.Kids[0].Text == name {
			lines = append(lines, n.Line)
		}
	}
	return lines
}

func TestLowering(t *testing.T) {
	for _, language := range languages {
		for i, example := range examples(t, language.examples) {
			t.Run(fmt.Sprint(language.examples, i), func(t *testing.T) {
				t.Parallel()
				source, want, _ := strings.Cut(example, "\n=> ")
				for _, source := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")} {
					if f := lower(t, language.path, source); f.Partial != 0 || f.Body.String() != "{"+want+"}" {
						t.Fatalf("%q\npartial at %d\n got %s\nwant {%s}", source, f.Partial, f.Body, want)
					}
				}
			})
		}
	}
}

func TestLanguageOf(t *testing.T) {
	for path, want := range map[string]ir.Language{
		"a/b.py": ir.Python, "B.MJS": ir.JavaScript, "d.ts": ir.JavaScript, "a.tsx": ir.JavaScript, "a.go": ir.Go,
		"a.d.ts": "", "a.d.cts": "", "a.json": "", "a.py/b": "",
	} {
		if got, ok := LanguageOf(path); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %t, want %q", path, got, ok, want)
		}
	}
}

func TestLinesAndSyntaxErrors(t *testing.T) {
	for _, c := range []struct {
		path, source string
		partial      int
		call         int32
	}{
		{"a.py", "# c\n(a\n  .f(\n1))", 0, 3},
		{"a.ts", "/*\n*/ a\n  .f(\n1)", 0, 3},
		{"a.go", "package a\n//line b.go:90\nvar _ = a.\nf(\n1)", 0, 4},
		{"a.py", "a = 1\ndef g(:\n  pass\nf()", 2, 4},
		{"a.js", "a = 1;\nb = = 2;\nf()", 2, 3},
		{"a.go", "package a\n" + strings.Repeat("var a = #\n", 20) + "func g() { f() }", 2, 22},
	} {
		f := lower(t, c.path, c.source)
		if calls := callsOf(f, "f"); f.Partial != c.partial || len(calls) != 1 || calls[0] != c.call {
			t.Errorf("%q: partial at %d and calls on %v, want %d and %d", c.source, f.Partial, calls, c.partial, c.call)
		}
	}
}

func TestLongChainsLowerWhole(t *testing.T) {
	const links = 1000
	const inGo = "package a\nfunc g() {\n"
	for _, c := range []struct{ path, before, link, after string }{
		{"a.py", "if a: pass\n", "elif a == 1: f()\n", "else: pass"},
		{"a.py", "match a:\n", " case 1: f()\n", ""},
		{"a.py", "a", " + f()", ""},
		{"a.py", "a", " or f()", ""},
		{"a.js", "", "if (a) f(); else ", ";"},
		{"a.js", "switch (a) {", "case 1: f(); break;", "}"},
		{"a.js", "switch (a) {", "case 1: f();", "}"},
		{"a.js", "a", " && f()", ""},
		{"a.go", inGo, "if a { f() } else ", "{} }"},
		{"a.go", inGo, "if a := f(); a {} else ", "{} }"},
		{"a.go", inGo + "switch a {", "case 1: f();", "}}"},
		{"a.go", inGo + "_ = a", " + f()", "}"},
	} {
		t.Run(c.path+" "+c.link, func(t *testing.T) {
			f := lower(t, c.path, c.before+strings.Repeat(c.link, links)+c.after)
			if calls := len(callsOf(f, "f")); f.Partial != 0 || calls != links {
				t.Errorf("partial at %d, with %d calls of %d", f.Partial, calls, links)
			}
		})
	}
}

func TestDeepNestingIsCut(t *testing.T) {
	const depth = 1000
	for _, c := range []struct{ path, before, open, inner, shut string }{
		{"a.py", "", "(", "a", ")"},
		{"a.py", "", "", "a", ".b()"},
		{"a.py", "", "lambda: ", "a", ""},
		{"a.js", "", "", "a", " - b"},
		{"a.js", "", "try {", "", "} finally {}"},
		{"a.js", "x = ", "{a:", "1", "}"},
		{"a.js", "x = ", "class { a = ", "1", "}"},
		{"a.go", "var _ = ", "T{a:", "1", "}"},
		{"a.go", "var _ ", "[]", "T", ""},
	} {
		t.Run(c.path+" "+c.open+c.shut, func(t *testing.T) {
			head, tail := "\n", "\nf()"
			if c.path == "a.go" {
				head, tail = "package a\n", "\nvar _ = f()"
			}
			f := lower(t, c.path, head+c.before+strings.Repeat(c.open, depth)+c.inner+strings.Repeat(c.shut, depth)+tail)
			if calls := len(callsOf(f, "f")); f.Partial != 2 || calls != 1 {
				t.Errorf("partial at %d, with %d calls after it", f.Partial, calls)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	if _, err := Parse(t.Context(), "a.js", make([]byte, MaxSize+1)); err == nil || !strings.Contains(err.Error(), "4 MiB") {
		t.Errorf("a large file: got %v", err)
	}
	if _, err := Parse(t.Context(), "a.rb", nil); err == nil {
		t.Error("an unknown language was parsed")
	}
	if _, err := Parse(t.Context(), "a.ts", []byte(strings.Repeat("a<", 20_000))); !errors.Is(err, cst.ErrTooHard) {
		t.Errorf("endless ambiguity: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Parse(ctx, "a.py", []byte("a")); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for i, language := range languages {
		f.Add(uint8(i), []byte{})
		for _, example := range examples(f, language.examples) {
			source, _, _ := strings.Cut(example, "\n=> ")
			f.Add(uint8(i), []byte(source))
			f.Add(uint8(i), []byte(source[:len(source)*2/3]))
		}
	}
	f.Fuzz(func(t *testing.T, language uint8, source []byte) {
		file, err := Parse(t.Context(), languages[int(language)%len(languages)].path, source)
		if err == nil {
			err = validate(file, source)
		}
		if err != nil && !errors.Is(err, cst.ErrTooHard) {
			t.Fatal(err)
		}
	})
}
