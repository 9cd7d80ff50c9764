package strictjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestParseNamesTheFault(t *testing.T) {
	for input, want := range map[string]string{
		`{"a":1,"a":2}`:            `duplicate key "a"`,
		`{"x":{"a":1,"\u0061":2}}`: `duplicate key "a"`,
		"\"\xff\"":                 "invalid UTF-8",
		`"\ud83d"`:                 "surrogate",
		`{"a":`:                    "ends too soon",
		`{} {}`:                    "text follows",
		`{'a':1}`:                  "invalid JSON at byte 1",
		strings.Repeat("[", 201):   "depth limit of 200",
	} {
		if _, err := Parse([]byte(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.20q) = %v, want %q", input, err, want)
		}
	}
	if v, err := ParseTruncated([]byte(`"a\ud83d b"`)); err != nil || v.Text() != "a\ufffd b" {
		t.Errorf("ParseTruncated = %q, %v", v.Text(), err)
	}
}

func TestLeavesKnowTheirPlace(t *testing.T) {
	var got []string
	for leaf := range Value(`{"a": [1, {"b\n": "x\"y"}, null, [], "z"], "c": true}`).Leaves() {
		if !leaf.IsKey {
			got = append(got, leaf.Path("r")+"="+string(leaf.Bytes())+" in "+string(leaf.Key()))
		}
	}
	if want := []string{"r.a[0]=1 in a", "r.a[1].b\n=x\"y in b\n", "r.a[4]=z in a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEditKeepsOtherBytes(t *testing.T) {
	v := Value(`{ "a" : "x", "n":1e400 ,"b":{"c":"x"} }`)
	got := v.Edit(Edit{v.Get("b", "c"), Quote("long")}, Edit{v.Get("a"), Quote("")})
	if want := `{ "a" : "", "n":1e400 ,"b":{"c":"long"} }`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPickRefusesCaseVariants(t *testing.T) {
	// Go's own decoder folds the long s to "s".
	for _, input := range []string{`{"params":1,"Params":2}`, `{"paramſ":1}`} {
		if err := Value(input).Pick(Field{"params", new(Value)}); !errors.As(err, new(CaseError)) {
			t.Errorf("Pick(%s) = %v", input, err)
		}
	}
}

func TestHeadDecodesEnough(t *testing.T) {
	for _, unit := range []string{`\u0041`, `A`} {
		if got := Value(`"` + strings.Repeat(unit, 1000) + `"`).Head(10); !strings.HasPrefix(got, "AAAAAAAAAA") || len(got) > 100 {
			t.Errorf("Head = %q", got)
		}
	}
}

// FuzzAgreesWithEncodingJSON checks that we see exactly the text that a peer would.
func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,"\\","\""],"":{}}`, ` "x" `, `[[],[{}],true]`, `{"a\\":"\u00e9"}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Parse(data)
		if err != nil {
			return
		}
		var want, got []string
		dec := json.NewDecoder(bytes.NewReader(data))
		dec.UseNumber()
		for token, err := dec.Token(); !errors.Is(err, io.EOF); token, err = dec.Token() {
			if err != nil {
				t.Fatalf("we accept what encoding/json does not: %v", err)
			}
			switch token := token.(type) {
			case string:
				want = append(want, token)
			case json.Number:
				want = append(want, string(token))
			}
		}
		for leaf := range v.Leaves() {
			got = append(got, string(leaf.Bytes()))
		}
		if !slices.Equal(got, want) || !slices.Equal(descend(v), want) {
			t.Errorf("leaves %q, descent %q, want %q", got, descend(v), want)
		}
	})
}

func descend(v Value) (texts []string) {
	switch v.Kind() {
	case String:
		return []string{v.Text()}
	case Number:
		return []string{string(v)}
	}
	for name, value := range v.Members() {
		texts = append(append(texts, name), descend(value)...)
	}
	for element := range v.Elements() {
		texts = append(texts, descend(element)...)
	}
	return texts
}
