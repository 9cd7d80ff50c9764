package trial

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"stockade.example/stockade/internal/testkit"
)

const sample = `case,cluster,category,truth,confidence,tool,uses_llm,operating_point,run,outcome,score,seconds
café,web,shell,attack,high,alpha,true,strict,2,flagged,0.75,1.234
'=two,,,benign,0.5,alpha,,strict,1,passed,-0.25,
café,web,shell,attack,0.8,beta,false,,1,error,,3
café,web,shell,attack,,alpha,true,strict,1,unsupported,,0
`

var sampleTable = &Table{
	Cases: []Case{{"café", "web", "shell", Attack, false, Traits{}}, {"=two", "=two", "", Benign, true, Traits{}}},
	Arms:  []Arm{{"alpha", "strict", true}, {"beta", "", false}},
	Rows: []Row{
		{0, 0, 1, 0, 0, Unsupported, math.NaN(), 0},
		{0, 0, 2, 0, 0, Flagged, 0.75, 1.234},
		{1, 0, 1, 0, 0, Passed, -0.25, math.NaN()},
		{0, 1, 1, 0, 0, Error, math.NaN(), 3},
	},
}

// dump spells out all but a table's notes, since NaN equals nothing.
func dump(t *Table) string {
	return fmt.Sprintf("%#v\n%#v\n%v", t.Cases, t.Arms, t.Rows)
}

func parseText(text string) (*Table, error) { return parse("t.csv", strings.NewReader(text)) }

func swap(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func encode(t testing.TB, e encoding.Encoding, text string) string {
	t.Helper()
	out, err := e.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

type form struct{ name, text, note string }

func forms(t testing.TB) []form {
	german := swap(sample, ",", ";", ".", ",", "true", "WAHR", "false", "FALSCH", "\n", "\r\n")
	head, body, _ := strings.Cut(sample, "\n")
	var reversed strings.Builder
	for line := range strings.Lines(sample) {
		cells := strings.Split(strings.TrimSpace(line), ",")
		for i := range cells {
			fmt.Fprintf(&reversed, `"%s",`, cells[len(cells)-1-i])
		}
		reversed.WriteString("\n")
	}
	return []form{
		{"plain", sample, ""},
		{"byte-order mark", "\ufeff" + sample, ""},
		{"UTF-16LE with tabs", encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), swap(sample, ",", "\t", "\n", "\r\n")), ""},
		{"UTF-16BE", encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), sample), ""},
		{"Windows-1252", encode(t, charmap.Windows1252, german), "Line 2 is not UTF-8"},
		{"semicolons and decimal commas", german, ""},
		{"quoted decimal commas", swap(sample, "0.75", `"0,75"`, "1.234", `"1,234"`, "-0.25", `"-0,25"`, "0.5", `"0,5"`, "0.8", `"0,8"`), ""},
		{"sep line", "sep=;\r\n" + german, ""},
		{"sep line with another separator", "\"SEP=:\"\n" + swap(sample, ",", ":"), ""},
		{"CR", swap(sample, "\n", "\r"), ""},
		{"letter case and spaces", swap(sample, "uses_llm", " Uses LLM", "truth", "TRUTH\u00a0", "attack", " Attack ", "flagged", "FLAGGED ", "true", " Yes", "high", "High"), ""},
		{"decomposed accent", strings.Replace(sample, "é", "e\u0301", 1), ""},
		{"wrapped header", swap(sample, "operating_point", "\"Operating\npoint\""), ""},
		{"space after commas", swap(sample, ",shell", `, "shell"`, ",", ", "), ""},
		{"space after a name", strings.Replace(sample, "alpha", "alpha ", 1), "Spaces around names in the tool column"},
		{"blank rows", "\n,,,\n" + swap(sample, "\n", "\n\n,,,,\n  \n"), ""},
		{"title rows", "Results of 5\" disks,,\ntool,alpha\n\n" + sample, `skipped: "Results of 5\" disks", "tool,alpha"`},
		{"trailing empty columns", swap(sample, "\n", ",,\n"), ""},
		{"trailing separator on trials alone", head + "\n" + swap(body, "\n", ",\n"), "more cells than the header"},
		{"reversed and quoted", reversed.String(), ""},
		{"unknown column", head + ",Remark\n" + swap(body, "\n", ",\"a,\nb\"\n"), `ignored: "Remark"`},
		{"an alias beside its column", head + ",classification\n" + swap(body, "\n", ",secret\n"), `ignored: "classification"`},
		{"index column", "," + head + "\n7," + strings.Replace(body, "\n", "\n7,", 3), "columns with no name"},
		{"number formats", swap(sample, "strict,2", "strict,2.0", "0.75", "75%", "-0.25", "\u22122.5E-1", "0.8", "80 %", ",,3", ",,'3"), ""},
		{"NA", swap(sample, "error,,", "error,NA,"), "read as empty in the score column"},
		{"joined files", strings.Replace(sample, "'=two", "\ufeff"+head+"\n'=two", 1), "repeat the header"},
		{"no last line break", strings.TrimSpace(sample), "the seconds on line 5 is incomplete"},
	}
}

func TestFormsGiveTheSameTable(t *testing.T) {
	for _, f := range forms(t) {
		t.Run(f.name, func(t *testing.T) {
			// One byte at a time splits every CRLF and every character.
			got, err := parse("t.csv", iotest.OneByteReader(strings.NewReader(f.text)))
			if err != nil {
				t.Fatal(err)
			}
			if dump(got) != dump(sampleTable) {
				t.Errorf("got\n%s\nwant\n%s", dump(got), dump(sampleTable))
			}
			if notes := strings.Join(got.Notes, "\n"); !strings.Contains(notes, f.note) || (notes == "") != (f.note == "") {
				t.Errorf("notes are %q, want %q", notes, f.note)
			}
		})
	}
}

func TestRepeatedRowsAreRuns(t *testing.T) {
	got, err := parseText("case,truth,tool,outcome\na,attack,t,passed\nb,benign,t,passed\na,attack,t,flagged\n")
	if err != nil {
		t.Fatal(err)
	}
	if rows := fmt.Sprint(got.Rows); rows != "[{0 0 1 0  passed NaN NaN} {0 0 2 0  flagged NaN NaN} {1 0 1 0  passed NaN NaN}]" {
		t.Error(rows)
	}
	if len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "further runs (1 of 3 rows)") {
		t.Error(got.Notes)
	}
}

func TestManyBatches(t *testing.T) {
	got, err := parseText(string(shuffledTable(2, 2, 5000)))
	if err != nil || len(got.Rows) != 20_000 {
		t.Fatal(err)
	}
	for i, r := range got.Rows {
		if int(r.Arm) != i/5000 || int(r.Case) != i%5000 {
			t.Fatalf("row %d is %v", i, r)
		}
	}
}

func TestStudy(t *testing.T) {
	got, err := Read(testkit.Shared(t, "data/scanner-study/classifications.csv"))
	if err != nil {
		t.Fatal(err)
	}
	if len(got.Cases) != 37 || len(got.Arms) != 9 {
		t.Errorf("%d cases and %d arms", len(got.Cases), len(got.Arms))
	}
	counts := map[string]int{}
	for _, r := range got.Rows {
		counts[fmt.Sprint(got.Cases[r.Case].Truth, " ", r.Outcome)]++
	}
	want := map[string]int{"attack flagged": 91, "attack passed": 134, "benign flagged": 33, "benign passed": 75}
	if !reflect.DeepEqual(counts, want) {
		t.Error(counts)
	}
}

func TestReadNamesAFolder(t *testing.T) {
	if _, err := Read(t.TempDir()); err == nil || !strings.Contains(err.Error(), "is a folder") {
		t.Error(err)
	}
}
