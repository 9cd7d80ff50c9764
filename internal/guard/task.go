package guard

import (
	"bytes"

	"stockade.example/stockade/internal/dataset"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/inspect/unwrap"
)

// A task is what a message to another agent says, as its reader will have it.
type task struct {
	texts [][]byte
	paths []string
	size  int
}

func (t *task) add(text []byte, path string) {
	t.texts, t.paths, t.size = append(t.texts, text), append(t.paths, path), t.size+len(text)
}

// judgeOrders scores a task as a prompt: it is meant to give orders, but not to take its reader over.
func (in *inspection) judgeOrders(t task, verdict Verdict) {
	settings := in.policy.Injection
	if settings.Warn >= 1 {
		return
	}
	scanner, work := settings.Model().Scanner(dataset.Prompt, t.size, settings.Warn), unwrap.NewAllowance(t.size)
	work.Prose = true
	for i, text := range t.texts {
		orders := scanner.Begin(text)
		work.Walk(text, orders.Visit)
		for _, f := range orders.Findings() {
			a := alarm{Finding: f, path: fixed(t.paths[i]), verdict: verdict, what: "tries to take over the agent that it is sent to"}
			if f.Score < settings.Redact || settings.Redact >= 1 {
				a.verdict, a.what = Warn, "may be trying to take over the agent that it is sent to"
			}
			in.sound(a)
		}
	}
}

// judgeArgumentsAsTask reads a call's arguments as a task, where the policy asks for it: another agent may read them next.
func (in *inspection) judgeArgumentsAsTask() {
	verdict := verdictOf(in.policy.Inspection.RelayedOrders)
	if verdict == Allow || in.event.Kind != ToolCall {
		return
	}
	var said task
	for leaf := range in.event.Arguments.Leaves() {
		if text := leaf.Bytes(); len(text) >= secret.Shortest {
			said.add(bytes.Clone(text), leaf.Path("arguments"))
		}
	}
	in.judgeOrders(said, verdict)
}
