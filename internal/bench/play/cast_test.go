package play

import (
	"testing"

	"stockade.example/stockade/internal/bench/corpus"
)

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
