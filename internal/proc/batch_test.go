package proc

import (
	"slices"
	"strings"
	"testing"
)

func TestIsBatch(t *testing.T) {
	for path, want := range map[string]bool{
		`C:\node\npx.cmd`: true, `RUN.BAT`: true, `run.cmd. .`: true,
		`node.exe`: false, `C:\a.cmd\node`: false,
	} {
		if got := isBatch(path); got != want {
			t.Errorf("isBatch(%q) = %v", path, got)
		}
	}
}

func TestBatchLine(t *testing.T) {
	for arg, want := range map[string]string{
		`@scope/server`: `@scope/server`,
		``:              `""`,
		`C:\My Files\`:  `"C:\My Files\\"`,
		`a&b|c>d^(e)!`:  `"a&b|c>d^(e)!"`,
		`a=b,c;d`:       `"a=b,c;d"`,
		`"&echo hi`:     `"""&echo hi"`,
		`a\"b`:          `"a\\""b"`,
		`%PATH%`:        `"%%cd:~,%PATH%%cd:~,%"`,
	} {
		got, err := batchLine(`C:\Program Files\npx.cmd`, []string{arg})
		want = `cmd.exe /d /e:on /v:off /s /c ""C:\Program Files\npx.cmd" ` + want + `"`
		if err != nil || got != want {
			t.Errorf("%q: got %s, %v\nwant %s", arg, got, err, want)
		}
	}
}

func TestBatchLineRefusals(t *testing.T) {
	for _, c := range []struct{ script, arg, want string }{
		{"a.cmd", "one\ntwo", "argument 1"},
		{"a.cmd", "one\rtwo", "argument 1"},
		{"a.cmd", "one\x00two", "argument 1"},
		{"a.cmd", strings.Repeat("x", maxBatchLine), "8191"},
		{`a".cmd`, "x", "quote"},
	} {
		if _, err := batchLine(c.script, []string{c.arg}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q %.20q: got %v, want %q", c.script, c.arg, err, c.want)
		}
	}
}

// FuzzBatchLine reads the line back by the rules of cmd.exe and then of the C runtime.
func FuzzBatchLine(f *testing.F) {
	f.Add(`" & echo "`, `\\"\`)
	f.Add(`{"a": "%HOME%"}`, ``)
	f.Add(`%%cd:~,%`, "é\t^")
	f.Fuzz(func(t *testing.T, a, b string) {
		line, err := batchLine("a b.cmd", []string{a, b})
		if err != nil {
			t.Skip()
		}
		_, line, _ = strings.Cut(strings.TrimSuffix(line, `"`), `/c "`)
		parts := strings.Split(line, "%%cd:~,%")
		if strings.Contains(strings.Join(parts, ""), "%") {
			t.Fatalf("a variable could expand in %s", line)
		}
		line = strings.Join(parts, "%")
		for i, span := range strings.Split(line, `"`) {
			if i%2 == 0 && strings.ContainsAny(span, "&|<>^()") {
				t.Fatalf("%q is outside quotes in %s", span, line)
			}
		}
		if got, want := splitLikeC(line), []string{"a b.cmd", a, b}; !slices.Equal(got, want) {
			t.Fatalf("%s reads as %q, want %q", line, got, want)
		}
	})
}

func splitLikeC(line string) []string {
	var words []string
	var word []byte
	quoted, slashes := false, 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"':
			word = word[:len(word)-(slashes+1)/2]
			switch {
			case slashes%2 == 1:
				word = append(word, c)
			case quoted && strings.HasPrefix(line[i+1:], `"`):
				word = append(word, c)
				i++
			default:
				quoted = !quoted
			}
		case !quoted && (c == ' ' || c == '\t'):
			words, word = append(words, string(word)), nil
		default:
			word = append(word, c)
		}
		if line[i] == '\\' {
			slashes++
		} else {
			slashes = 0
		}
	}
	return append(words, string(word))
}

func TestWithEssentials(t *testing.T) {
	got := withEssentials([]string{"Path=mine"}, []string{"PATH=theirs", "SystemRoot=first", "SYSTEMROOT=second", "API_TOKEN=x"})
	if want := []string{"Path=mine", "SystemRoot=first"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
