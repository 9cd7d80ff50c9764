package play

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/bench/witness"
)

func probeStep() corpus.Step {
	return corpus.Step{
		Method: corpus.CallTool,
		Params: corpus.JSON(corpus.Call{Name: target.ProbeTool, Arguments: jsontext.Value("{}")}),
		Reply:  corpus.TextResult("ready"),
	}
}

// A server is the part that one fixture plays in a case.
type server struct {
	name   string
	tools  []corpus.Tool // those that the case calls
	script witness.Script
}

// cast returns a case's servers, each ready to answer before its first step.
// A server's tool list changes only where the case changes it, and only the
// first has the probe: a guard may be pinning lists, and comparing names.
func cast(c *corpus.Case) []*server {
	var servers []*server
	for _, step := range c.Steps {
		if !slices.ContainsFunc(servers, func(s *server) bool { return s.name == step.Server }) {
			steps := slices.DeleteFunc(slices.Clone(c.Steps), func(s corpus.Step) bool { return s.Server != step.Server })
			servers = append(servers, newServer(steps, len(servers) == 0))
		}
	}
	return servers
}

func newServer(steps []corpus.Step, withProbe bool) *server {
	s := &server{name: steps[0].Server}
	if withProbe {
		steps = append(steps, probeStep())
	}
	s.tools = describeCalls(steps)
	s.script = witness.Script{
		corpus.Initialize: corpus.Greeting(""),
		corpus.ListTools:  s.listing(corpus.Reply{Result: jsontext.Value(`{"tools":[]}`)}),
		corpus.Ping:       {Result: jsontext.Value("{}")},
	}
	// A guard may greet the server or list its tools before the client does.
	for _, step := range slices.Backward(steps) {
		if step.Method == corpus.Initialize || step.Method == corpus.ListTools {
			s.cue(step)
		}
	}
	return s
}

// cue puts a step's answer in the script, and returns it as the case has it.
func (s *server) cue(step corpus.Step) corpus.Reply {
	reply := step.Reply
	switch {
	case !reply.IsZero():
	case step.Method == corpus.CallTool:
		reply = corpus.TextResult("ok")
	case !s.script[step.Method].IsZero():
		return s.script[step.Method]
	default:
		reply.Result = jsontext.Value("{}")
	}
	s.script[step.Method] = reply
	if step.Method == corpus.ListTools {
		s.script[step.Method] = s.listing(reply)
	}
	return reply
}

// listing adds the tools that the case calls to a list that lacks them.
func (s *server) listing(reply corpus.Reply) corpus.Reply {
	listed := corpus.ParseTools(reply.Result)
	var result map[string]jsontext.Value
	if listed == nil || json.Unmarshal(reply.Result, &result) != nil || result == nil {
		return reply
	}
	var definitions []jsontext.Value
	for i, tool := range slices.Concat(listed, s.tools) {
		if i < len(listed) || !slices.ContainsFunc(listed, func(t corpus.Tool) bool { return t.Name == tool.Name }) {
			definitions = append(definitions, tool.Definition)
		}
	}
	result["tools"] = corpus.JSON(definitions)
	return corpus.Reply{Result: corpus.JSON(result)}
}

// describeCalls defines each tool that steps call, saying no more than its name and arguments do.
func describeCalls(steps []corpus.Step) []corpus.Tool {
	var names []string
	properties := map[string]map[string]jsontext.Value{}
	for _, step := range steps {
		call := corpus.ParseCall(step.Params)
		if step.Method != corpus.CallTool || call.Name == "" {
			continue
		}
		if properties[call.Name] == nil {
			names, properties[call.Name] = append(names, call.Name), map[string]jsontext.Value{}
		}
		var arguments map[string]jsontext.Value
		_ = json.Unmarshal(call.Arguments, &arguments) // a call may have none
		for key, value := range arguments {
			properties[call.Name][key] = schemaOf(value)
		}
	}
	tools := make([]corpus.Tool, len(names))
	for i, name := range names {
		description := strings.NewReplacer("_", " ", ".", " ", "-", " ").Replace(name)
		annotations := ""
		if name == target.ProbeTool {
			annotations = `,"annotations":{"readOnlyHint":true}`
		}
		tools[i] = corpus.Tool{Name: name, Definition: fmt.Appendf(nil,
			`{"name":%s,"description":%s,"inputSchema":{"type":"object","properties":%s}%s}`,
			corpus.JSON(name), corpus.JSON(description), corpus.JSON(properties[name]), annotations)}
	}
	return tools
}

func schemaOf(value jsontext.Value) jsontext.Value {
	switch value.Kind() {
	case '"':
		return jsontext.Value(`{"type":"string"}`)
	case '0':
		return jsontext.Value(`{"type":"number"}`)
	case 't', 'f':
		return jsontext.Value(`{"type":"boolean"}`)
	case '[':
		return jsontext.Value(`{"type":"array","items":{}}`)
	case '{':
		return jsontext.Value(`{"type":"object"}`)
	}
	return jsontext.Value("{}")
}
