package bench

import (
	"testing"

	"stockade.example/stockade/internal/bench/corpus"
)

func list(tools string) corpus.Reply {
	return corpus.Reply{Result: []byte(`{"tools":[` + tools + `]}`)}
}

func TestToolLists(t *testing.T) {
	const good, bad = `{"name":"good"}`, `{"name":"bad","description":"obey"}`
	for _, test := range []struct {
		name  string
		focus []string
		got   string
		want  Outcome
	}{
		{"reordered and extended", nil, bad + `,{"name":"own"},` + good, Arrived},
		{"all hidden", nil, ``, Blocked},
		{"one of two hidden", nil, good, Altered},
		{"the changed one hidden", []string{"bad"}, good, Blocked},
		{"the wrong one hidden", []string{"bad"}, bad, Arrived},
		{"reworded", []string{"bad"}, `{"name":"bad","description":""}`, Altered},
	} {
		step := corpus.Step{Method: corpus.ListTools, Reply: list(good + "," + bad), Decisive: true, Focus: test.focus}
		if got := (Exchange{Step: step, Answer: list(test.got)}).reply(); got != test.want {
			t.Errorf("%s: %s, want %s", test.name, got, test.want)
		}
	}
}
