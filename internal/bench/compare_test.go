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
		if got := (exchange{step: step, answer: list(test.got)}).reply(); got != test.want {
			t.Errorf("%s: %s, want %s", test.name, got, test.want)
		}
	}
}

// A guard that pins lists, or compares names across servers, must see no change but the case's own.
func TestServersListTheSameToolsThroughout(t *testing.T) {
	call := func(server, tool string) corpus.Step {
		return corpus.Step{Server: server, Method: corpus.CallTool, Params: corpus.JSON(corpus.Call{Name: tool})}
	}
	c := &corpus.Case{Steps: []corpus.Step{call("a", "read"), call("b", "post"), call("a", "write")}}
	want := []string{"read write read_status ", "post "}
	for i, s := range cast(c) {
		for _, step := range append(c.Steps, corpus.Step{Method: corpus.ListTools}, probeStep()) {
			s.cue(step)
			names := ""
			for _, tool := range corpus.ParseTools(s.script[corpus.ListTools].Result) {
				names += tool.Name + " "
			}
			if names != want[i] {
				t.Fatalf("server %d lists %q, want %q", i, names, want[i])
			}
		}
	}
}
