package safetext

import "testing"

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct{ name, got, want string }{
		{"escape sequence", Line("a\x1b[2Jb"), `a\x1b[2Jb`},
		{"forged line", Line("a\r\nb"), `a\r\nb`},
		{"direction override", Line("a\u202eb"), `a\u202eb`},
		{"invalid UTF-8", Line("a\x9bb"), `a\x9bb`},
		{"other scripts", Line("größe 世界"), "größe 世界"},
		{"wanted line breaks", Lines("a\x07\nb"), "a\\a\nb"},
		{"clip between characters", Clip("aé", 2), "a…"},
		{"table cell", Markdown("a|<b>[c](https://d)"), `a\|&lt;b&gt;\[c\](https\://d)`},
		{"formula", Cell("=1+1"), "'=1+1"},
		{"indented formula", Cell(" @SUM(A1)"), "' @SUM(A1)"},
		{"plain cell", Cell("a=b"), "a=b"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}
