package play

import "testing"

func TestLastWords(t *testing.T) {
	for stderr, want := range map[string]string{
		" \n":                              "",
		"unknown flag\r\n\nsee --help\r\n": "unknown flag | see --help",
		"1\n2\n3\n4\n5":                    "3 | 4 | 5",
	} {
		if got := lastWords(stderr); got != want {
			t.Errorf("%q: got %q, want %q", stderr, got, want)
		}
	}
}
