package fingerprint

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// ids returns n distinct tokens of 16 characters, times the given length.
func ids(r *rand.Rand, n, length int) []string {
	all := make([]string, n)
	for i := range all {
		for range length {
			all[i] += fmt.Sprintf("7%015x", r.Uint64()>>4)
		}
	}
	return all
}

func teach(x *Index, learn func(*Learner, []byte), texts ...string) (fitted bool) {
	l := NewLearner(hasher)
	for _, text := range texts {
		learn(l, []byte(text))
	}
	fresh, fitted := x.Unknown(l)
	return x.Add(fresh, 7) && fitted
}

func TestLongValuesStopAtTheCapOnGrams(t *testing.T) {
	r, x := rand.New(rand.NewPCG(5, 6)), NewIndex(hasher)
	var kept []string
	for batch := ids(r, 500, 8); teach(x, (*Learner).Secret, batch...); batch = ids(r, 500, 8) {
		kept = append(kept, batch[0], batch[499])
	}
	if x.grams > MaxGrams || x.grams < MaxGrams-maxValueBytes {
		t.Errorf("it stopped at %d grams", x.grams)
	}
	for _, value := range kept {
		if !leaks(x, value) {
			t.Fatalf("%s was lost as the table grew", value)
		}
	}
}

func TestTheTokensOfALongTextLeaveRoomForValues(t *testing.T) {
	r, x := rand.New(rand.NewPCG(7, 8)), NewIndex(hasher)
	rows := ids(r, MaxValues+1, 1)
	if !teach(x, (*Learner).Content, strings.Join(rows, "\n")) || len(x.values) != MaxValues/2 {
		t.Fatalf("a table of ids did not fit, or took %d values", len(x.values))
	}
	last := rows[len(rows)-3:]
	if !leaks(x, rows[0]) || !leaks(x, strings.Join(last, ",")) {
		t.Error("its first id, or its last three, are not recognised")
	}
	if !teach(x, (*Learner).Content, last[0]) || !leaks(x, last[0]) {
		t.Error("a short text found no room after it")
	}
}

func TestLearnersThatRaceForTheLastRoomAreKeptUpToTwiceTheCap(t *testing.T) {
	r, x := rand.New(rand.NewPCG(9, 10)), NewIndex(hasher)
	for i, want := range []bool{true, true, false} {
		l, values := NewLearner(hasher), ids(r, MaxValues, 1)
		for _, v := range values {
			l.Secret([]byte(v))
		}
		fresh, _ := NewIndex(hasher).Unknown(l)
		if x.Add(fresh, 7) != want || want && !leaks(x, values[MaxValues-1]) {
			t.Errorf("learner %d: want kept to be %t", i, want)
		}
	}
}

func FuzzPrintsSurvivePacking(f *testing.F) {
	f.Add([]byte("key: Zk3vQ8mW1xTr\nThe board agreed on Tuesday to buy the smaller of our two rivals."))
	f.Add([]byte("BAEBAQEAAAAAAA"))
	f.Fuzz(func(t *testing.T, text []byte) {
		var got Prints
		if got.UnmarshalText(text) == nil {
			x := NewIndex(hasher)
			x.Add(got, 7)
			leaks(x, string(text))
		}
		l := NewLearner(hasher)
		l.Content(text)
		want, _ := NewIndex(hasher).Unknown(l)
		packed, _ := want.MarshalText()
		if err := got.UnmarshalText(packed); err != nil || !reflect.DeepEqual(got, want) && len(want.Passages) > 0 || !reflect.DeepEqual(got.Values, want.Values) {
			t.Errorf("got %v and %v, want %v", got, err, want)
		}
	})
}
