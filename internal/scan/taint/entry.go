package taint

import (
	"cmp"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/words"
)

// An entry is a function that a client can call.
type entry struct {
	handler *object
	style   style
	tool    *tool // nil for a dispatcher, a resource or a prompt
	// fallback says that it is run only if no other entry leads to it.
	fallback bool
}

// A style says how a handler gets its arguments.
type style uint8

const (
	eachParam     style = iota // Python: one parameter for each argument
	firstParam                 // all in the first parameter
	everyParam                 // a resource's URI, and then its variables
	byParamName                // all in the parameter that is named for them
	nameAndParams              // Python's dispatcher
	requestParam               // the whole request
	goParams
	goLastParam
	rawMessage // of a server that reads JSON-RPC itself
)

func entryActions() map[string]action {
	return map[string]action{
		"register":         (*interpreter).register,
		"register-handler": (*interpreter).registerHandler,
		"register-go":      (*interpreter).registerGo,
		"headers":          func(in *interpreter, c *call) *value { return in.headerSource(c.node) },
		"archive-members": func(in *interpreter, c *call) *value {
			if in.arguments == nil {
				return nil
			}
			return in.source(in.partOf(in.arguments, "archive member", plainText), c.node, "an archive's members are listed")
		},
		"wraps":     func(in *interpreter, c *call) *value { return in.decorator(c) },
		"arguments": onFirst(func(in *interpreter, request *value) *value { return in.argumentsOf(request) }),
		"argument":  func(in *interpreter, c *call) *value { return in.field(in.argumentsOf(c.arg(0)), c.arg(1).text) },
		"unmarshal": (*interpreter).unmarshal,
		"new-tool": func(in *interpreter, c *call) *value {
			definition, shape := in.newObject(recordObject), in.newObject(recordObject)
			for _, option := range c.args {
				in.copyInto(definition, option)
				in.copyInto(shape, in.anyField(option, "shape"))
			}
			definition.put("Name", c.arg(0))
			definition.put("schema", objectValue(shape))
			return objectValue(definition)
		},
		"tool-description": onFirst(func(in *interpreter, v *value) *value { return in.recordOf("Description", v) }),
		"tool-read-only":   onFirst(func(in *interpreter, v *value) *value { return in.recordOf("ReadOnlyHint", v) }),
		"tool-argument": func(in *interpreter, c *call) *value {
			var s schema
			for _, option := range c.args {
				s.description = cmp.Or(in.anyField(option, "Description").text, s.description)
			}
			return in.recordOf("shape", in.recordOf(c.arg(0).text, in.schemaValue(s)))
		},
	}
}

func (in *interpreter) recordOf(key string, v *value) *value {
	o := in.newObject(recordObject)
	o.put(key, v)
	return objectValue(o)
}

func (in *interpreter) argumentsOf(request *value) *value {
	if len(request.flows) == 0 || request.flows[0].origin.role != wholeRequest {
		return &value{flows: request.flows}
	}
	return in.field(in.field(request, "Params"), "Arguments")
}

// unmarshal fills the variable whose address is the last argument.
func (in *interpreter) unmarshal(c *call) *value {
	if target := c.node.Kids[len(c.node.Kids)-1]; target.Op == ir.Name && len(c.args) == 2 && c.arg(0).isTainted() {
		in.assign(target.Text, &value{flows: in.argumentsOf(c.arg(0).flat()).flows, objects: c.arg(1).objects})
	}
	return steeredBy(c.arg(0))
}

func (in *interpreter) runEntries() {
	named := map[*function]bool{}
	for _, e := range in.entries {
		named[e.handler.function] = named[e.handler.function] || e.tool != nil
	}
	for _, fallbacks := range []bool{false, true} {
		for i := 0; i < len(in.entries); i++ { // a handler may register more
			e := in.entries[i]
			f := e.handler.function
			if e.fallback != fallbacks || e.tool == nil && named[f] || e.fallback && f.reached {
				continue
			}
			in.handlerStart = in.nextID()
			in.task(e.handler.file, f.title(), func() { in.runEntry(e) })
			in.forgetCall(0)
			in.arguments = nil
		}
	}
}

func (in *interpreter) runEntry(e *entry) {
	handler := in.withSampleReceiver(e.handler)
	node, params := handler.function.node, handler.params()
	request := in.newOrigin("request", wholeRequest)
	details := in.partOf(request, "params", requestParams)
	in.arguments = in.partOf(details, "arguments", allArguments)
	request.parts["Params"], details.parts["Arguments"] = details, in.arguments
	source := func(o *origin) *value { return in.source(o, node, "the handler takes it") }
	all, c := source(in.arguments), &call{node: node}
	switch e.style {
	case eachParam:
		c.keywords = in.declaredArguments(handler, e.tool, all)
	case firstParam:
		c.args = []*value{all}
	case everyParam:
		c.args = []*value{seen(in.field(all, "uri"), parsedURL), all}
	case nameAndParams:
		c.args = []*value{source(in.partOf(details, "name", toolName)), all}
	case requestParam:
		if c.args = []*value{source(request)}; in.file.Language == ir.Python {
			c.args = []*value{unknown, source(details)}
		}
	case byParamName:
		c.args = append(slices.Repeat([]*value{unknown}, argumentsAt(params)), all)
		if in.file.Language == ir.Python && !slices.ContainsFunc(params, isArguments) {
			c.args, c.keywords = nil, in.declaredArguments(handler, nil, all)
		}
	case goParams, goLastParam:
		c.args = []*value{unknown, source(request), all}
		if e.style == goLastParam {
			c.args = append(slices.Repeat([]*value{unknown}, max(len(params)-1, 0)), all)
		}
		if last := len(c.args) - 1; len(params) > last && params[last].Type != nil {
			t := in.evalAt(handler, params[last].Type)
			c.args[last] = &value{flows: all.flows, objects: in.sampleOf(t).objects}
			if e.tool != nil {
				e.tool.schema = in.schemaOf(t, 0)
			}
		}
	case rawMessage:
		for _, p := range params {
			switch name := words.Last(p.Target.Text); {
			case name == "params":
				c.args = append(c.args, source(details))
			case common().words["messages"][name] || p.Target.Op == ir.Record:
				c.args = append(c.args, source(request))
			default:
				c.args = append(c.args, unknown)
			}
		}
	}
	if e.tool != nil {
		in.state = in.enterHandler(in.state, e.tool)
	}
	in.invoke(handler, c)
	if e.tool != nil {
		e.tool.noteEffects(in.effects)
	}
}

// forgetCall takes a call's arguments out of the objects that outlive it.
func (in *interpreter) forgetCall(mark int) {
	for _, undo := range slices.Backward(in.restore[mark:]) {
		undo()
	}
	in.restore = in.restore[:mark]
}

func isArguments(p ir.Param) bool {
	return p.Target.Op == ir.Record || p.Rest == "" && common().words["arguments"][words.Last(p.Target.Text)]
}

func argumentsAt(params []ir.Param) int { return max(slices.IndexFunc(params, isArguments), 0) }

// declaredArguments gives a Python handler an argument for each parameter, as its type allows.
func (in *interpreter) declaredArguments(handler *object, t *tool, all *value) *value {
	keywords, s := in.newObject(recordObject), &schema{}
	for _, p := range handler.params() {
		name := p.Target.Text
		if p.Rest != "" || common().words["context"][name] && p.Type.Dotted() != "str" || strings.HasSuffix(p.Type.Dotted(), "Context") {
			continue
		}
		f := field{name, &schema{}}
		if p.Type != nil {
			f.add(in.schemaOf(in.evalAt(handler, p.Type), 0))
		}
		if d := p.Default; d != nil && d.Op == ir.Call {
			if d.Kids[0].Text == "Depends" {
				continue
			}
			f.add(in.schemaOf(in.evalAt(handler, d), 0))
		}
		s.fields = append(s.fields, f)
		keywords.put(name, in.field(all, name))
	}
	if t != nil {
		t.schema = s
	} else {
		in.validate(s, all)
	}
	if slices.ContainsFunc(handler.params(), func(p ir.Param) bool { return p.Rest == "**" }) {
		return &value{objects: []*object{keywords}, flows: all.flows}
	}
	return objectValue(keywords)
}
