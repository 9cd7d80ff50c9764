package mcp

import (
	"cmp"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// Past maxTasks, the oldest task's result is still inspected, without its call.
const maxTasks = 10_000

// A task is a call whose result comes later.
type task struct {
	tool  string
	cause *guard.Cause
}

// noteUnfinished remembers a call whose result says that it will go on.
func (c *conversation) noteUnfinished(r *request, result strictjson.Value) {
	var id, state, resultType strictjson.Value
	for name, value := range result.Members() {
		switch name {
		case "task":
			id = value.Get("taskId")
		case "taskId": // the stateless revision's form
			id = value
		case "requestState":
			state = value
		case "resultType":
			resultType = value
		}
	}
	if id.Kind() == strictjson.String && len(id) <= maxIDBytes {
		c.tasks.put(id.Text(), task{cmp.Or(r.tool, r.method), r.cause})
	}
	if r.stateless && resultType.Text() == "input_required" {
		c.pauses.put(pauseOf(r.call, state), r.cause)
	}
}

// taskOf returns the task that a request or notification is about, if any.
func (c *conversation) taskOf(params strictjson.Value) task {
	id := params.Get("taskId")
	if id == nil {
		return task{}
	}
	t, _ := c.tasks.get(id.Text())
	return t
}
