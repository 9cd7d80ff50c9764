package main

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

func TestThePartsAlwaysGiveTheSameRows(t *testing.T) {
	var first, second bytes.Buffer
	for _, out := range []*bytes.Buffer{&first, &second} {
		if err := compose(partsText, out); err != nil {
			t.Fatal(err)
		}
	}
	if first.Len() == 0 || !bytes.Equal(first.Bytes(), second.Bytes()) {
		t.Errorf("got %d bytes, then %d others", first.Len(), second.Len())
	}
}

func TestMistakesInThePartsAreNamed(t *testing.T) {
	for parts, want := range map[string]string{
		"attack prompt 1: {verb} it": `no part is named "verb"`,
		"attack prompt: go":          "a label, a channel and a count",
		"verb: go\n\nverb: stop":     "a name of its own",
	} {
		if err := compose(parts, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", parts, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("# A note\n\nverb: go | stop\n\nattack prompt 2: {verb} now")
	f.Fuzz(func(t *testing.T, text string) {
		g, recipes, _ := parse(text)
		for _, r := range recipes {
			if len(g[r.part]) == 0 {
				t.Errorf("the recipe %q has no choices", r.part)
			}
		}
	})
}
