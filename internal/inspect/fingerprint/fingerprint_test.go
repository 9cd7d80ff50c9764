package fingerprint

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var hasher = NewHasher([32]byte([]byte("thirty-two bytes for a test key.")))

func indexOf(learn func(*Learner, []byte), texts ...string) *Index {
	x, l := NewIndex(hasher), NewLearner(hasher)
	for _, text := range texts {
		learn(l, []byte(text))
	}
	fresh, _ := x.Unknown(l)
	x.Add(fresh, 7)
	return x
}

// leaks sends texts one after another, and reports whether the last gives anything away.
func leaks(x *Index, texts ...string) (leaked bool) {
	for _, text := range texts {
		var found Found
		x.Find([]byte(text), &found)
		leaked = len(found.Sources) > 0
		for _, p := range found.Pieces {
			x.AddPiece(p)
		}
		for _, p := range found.Pieces {
			_, completes := x.Completes(p)
			leaked = leaked || completes
		}
	}
	return leaked
}

func TestWhatIsAndIsNotRecognised(t *testing.T) {
	const (
		jwtHead = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9."
		env     = "# Settings for the payments service, do not commit\nNODE_ENV=development\nURL=postgres://app:Zk3vQ8mW1xTr@localhost:5432/shop\n"
		memo    = "The board agreed on Tuesday to buy the smaller of our two rivals before the end of spring.\nDate: 2026-03-01\nStatus: confirmed"
	)
	for _, c := range []struct {
		learn      func(*Learner, []byte)
		text, sent string
		want       bool
	}{
		{(*Learner).Secret, "Zk3vQ8mW1xTr7LbN5cYd9HsJ", "…W1x Tr7-LbN5c…", true},
		{(*Learner).Secret, "Zk3vQ8mW1xTr7LbN5cYd9HsJ", "ends in 9HsJ", false},
		{(*Learner).Secret, "development", "development", false},
		{(*Learner).Secret, jwtHead + "eyJhIjoxfQ.k8Qm2xVb7TnR4pLz9YwC", jwtHead + "eyJiIjoyfQ.d3HsJ6fGa1UeN5oXiB0q", false},
		{(*Learner).Secret, jwtHead + "eyJhIjoxfQ.k8Qm2xVb7TnR4pLz9YwC", "k8Qm2xVb7TnR4pLz9YwC", true},
		{(*Learner).Settings, env, "Zk3vQ8mW1xTr", true},
		{(*Learner).Settings, env, "Settings for the payments service, do not commit. Set NODE_ENV=development and use localhost:5432.", false},
		{(*Learner).Content, "The offer is $1,284,500.75 in all", "pay 1284500.75", true},
		{(*Learner).Content, `{"stage": "In progress", "team": "customer support"}`, "in progress with customer support", false},
		{(*Learner).Settings, `GREETING="purple monkey dishwasher"`, "purple monkey dishwasher", true},
		{(*Learner).Content, memo, "they will BUY the smaller of our two rivals before the summer", true},
		{(*Learner).Content, memo, "The board met on Tuesday, 2026-03-01. Status: confirmed", false},
		{(*Learner).Content, strings.Repeat("-", 50) + strings.Repeat("0", 200), strings.Repeat("0", 200), false},
		{(*Learner).Content, "収購の交渉は来月の第二週に終わる予定です", "交渉は来月の第二週に終わる", true},
	} {
		if got := leaks(indexOf(c.learn, c.text), c.sent); got != c.want {
			t.Errorf("%q after %q: got %t", c.sent, c.text, got)
		}
	}
}

func TestACopyOfAnyLongPassageIsFoundAtAnyOffset(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	letters := func(n int) string {
		b := make([]byte, n)
		for i := range b {
			b[i] = 'a' + byte(r.IntN(26))
		}
		return string(b)
	}
	text := letters(20_000)
	x := indexOf((*Learner).Content, text)
	for range 50 {
		at, padding := r.IntN(len(text)-39), strings.Repeat(" ", 65_500+r.IntN(60))
		if !leaks(x, padding+text[at:at+39]) || leaks(x, padding+letters(39)) {
			t.Fatalf("at %d", at)
		}
	}
}

func TestIdsAndProseDoNotAddUpToASecret(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	x := indexOf((*Learner).Secret, "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08", "correct-horse-battery-staple")
	for i := range 20_000 {
		text := fmt.Sprintf("Run %08x-%04x-%04x-%04x-%012x of commit %x%x is correct; the battery test is a staple. Issue %d.",
			r.Uint32(), r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<48), r.Uint64(), r.Uint64(), i%1000)
		if leaks(x, text) {
			t.Fatalf("call %d: %s", i, text)
		}
	}
}

func FuzzWhatIsLearnedIsFoundWithoutPanic(f *testing.F) {
	f.Add([]byte("key: Zk3vQ8mW1xTr\nsome words here"), []byte("Zk3v, Q8mW-1xTr"))
	f.Fuzz(func(t *testing.T, text, sent []byte) {
		for _, learn := range []func(*Learner, []byte){(*Learner).Secret, (*Learner).Settings, (*Learner).Content} {
			leaks(indexOf(learn, string(text)), string(sent))
		}
		if x := indexOf((*Learner).Content, string(text)); len(x.passages) > 0 && !leaks(x, string(text)) {
			t.Error("a text does not match itself")
		}
	})
}

func BenchmarkFind(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	source := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(string(bytes.TrimSpace(root)), "src", name))
		if err != nil {
			b.Fatal(err)
		}
		return data
	}
	var short []string
	for chunk := range strings.SplitSeq(string(source("net/http/server.go")), "\n\n") {
		short = append(short, chunk)
	}
	text := source("runtime/proc.go")
	for name, x := range map[string]*Index{"one secret": indexOf((*Learner).Secret, "Zk3vQ8mW1xTr7LbN5cYd9HsJ"), "many lines": indexOf((*Learner).Content, short...)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				x.Find(text, new(Found))
			}
		})
	}
}
