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

func (in *interpreter) enlist(e *entry, handler *value) {
	for _, f := range handler.objects {
		if f.kind != functionObject || len(in.entries) > maxObjects*maxItems {
			continue
		}
		key := entryKey{f.function, e.tool, e.style}
		if f.function.registered = true; e.fallback && e.tool != nil {
			f.tool = e.tool
		}
		if !in.enlisted[key] {
			in.enlisted[key] = true
			in.entries = append(in.entries, &entry{f, e.style, e.tool, e.fallback})
		}
	}
}

type entryKey struct {
	function *function
	tool     *tool
	style    style
}

func (in *interpreter) decorator(c *call) *value {
	o := in.newObject(decoratorObject)
	o.pending = c
	return objectValue(o)
}

func (in *interpreter) applyDecorator(o *object, c *call) *value {
	if o.pending.name == "wraps" {
		return o.pending.arg(0) // the wrapper has the wrapped function's parameters, and passes them on
	}
	whole := *o.pending
	whole.args = append(slices.Clip(whole.args), c.arg(0))
	in.register(&whole)
	return c.arg(0)
}

func (in *interpreter) decorate(d *ir.Node, function *value) {
	named := d
	if d.Op == ir.Call {
		named = d.Kids[0]
	}
	switch f := function.objects[0].function; named.Text {
	case "staticmethod":
		f.static = true
	case "property", "cached_property":
		f.property = true
	case "classmethod", "abstractmethod", "wraps":
	default:
		from := in.state
		c := &call{node: d, name: named.Text, args: []*value{function}}
		if decorator := in.eval(d); decorator.find(func(o *object) bool { return o.kind == decoratorObject || o.kind == functionObject }) != nil {
			in.callValue(decorator, c)
		}
		last := words.Last(named.Text)
		if in.servesRoutes && d.Op == ir.Call && slices.Contains([]string{"get", "post", "put", "patch", "delete"}, last) {
			in.evalArguments(c, d.Kids[1:])
			in.register(&call{node: d, name: "tool", args: []*value{cmp.Or(c.keyword("operation_id"), unknown), function}})
		}
		// A project's own decorator, or the SDK's with no parentheses.
		if !f.registered && (last == "tool" || last == "resource" || last == "prompt") {
			c.name = last
			if d.Op == ir.Call {
				c.args = nil
				in.evalArguments(c, d.Kids[1:])
				c.args = append(c.args, function)
			}
			in.register(c)
		}
		in.state = from
	}
}

// register knows the high-level SDKs' calls. In Python, one with no function makes a decorator.
func (in *interpreter) register(c *call) *value {
	i := slices.IndexFunc(c.args, isFunction)
	handler := cmp.Or(c.keyword("fn"), c.keyword("func"))
	if i >= 0 {
		handler = c.args[i]
	}
	python := in.file.Language == ir.Python
	switch {
	case handler == nil && python && c.receiver != nil && !c.isTainted() && c.name != "add_tool" && len(c.args) < 2:
		return in.decorator(c)
	case handler == nil || !isFunction(handler) || !python && i == 0:
		return nil
	}
	e := &entry{style: firstParam}
	switch kind := strings.ToLower(c.name); {
	case kind == "call_tool":
		e.style = nameAndParams
	case python:
		e.style = eachParam
	case strings.HasSuffix(kind, "resource"):
		e.style = everyParam
	}
	if words.Last(c.name) == "tool" && c.name != "call_tool" || c.name == "from_function" {
		e.tool = in.registeredTool(c, handler.find(is(functionObject)))
	}
	in.enlist(e, handler)
	return handler
}

func (in *interpreter) registeredTool(c *call, handler *object) *tool {
	name := cmp.Or(nameIn(c.keyword("name")), nameIn(c.arg(0)), nameIn(in.anyField(c.arg(0), "name")))
	python := in.file.Language == ir.Python
	if python {
		name = cmp.Or(name, handler.function.Name)
	}
	if name == "" {
		return nil
	}
	t := in.toolNamed(name, in.file, c.node)
	t.listed, t.Description = true, cmp.Or(t.Description, strings.TrimSpace(handler.function.Doc))
	for i, arg := range c.all() {
		shape := arg.find(is(recordObject))
		switch {
		case i == 1 && arg.text != "":
			t.Description = arg.text
		case shape == nil && arg.find(is(schemaObject)) == nil:
		case !python && c.name == "tool" && i > 0 && len(t.schema.fields) == 0 && in.anyField(arg, "readOnlyHint", "destructiveHint", "inputSchema") == unknown:
			t.schema = in.schemaOf(arg, 0)
		default:
			in.describe(t, arg)
		}
	}
	return t
}

// registerHandler is the TypeScript SDK's low-level way.
func (in *interpreter) registerHandler(c *call) *value {
	if len(c.args) < 2 || len(c.node.Kids) < 2 {
		return nil
	}
	method := strings.ToLower(c.node.Kids[1].Text + c.arg(0).text)
	if !slices.ContainsFunc([]string{"calltool", "readresource", "getprompt", "tools/call", "resources/read", "prompts/get"}, func(m string) bool { return strings.Contains(method, m) }) {
		return unknown
	}
	in.enlist(&entry{style: requestParam, fallback: !strings.Contains(method, "tool")}, c.args[len(c.args)-1])
	return unknown
}

// registerKeywords is the low-level way of Python's SDK from version 2.
func (in *interpreter) registerKeywords(c *call) {
	for _, name := range []string{"on_call_tool", "on_read_resource", "on_get_prompt"} {
		if handler := c.keyword(name); handler != nil {
			in.enlist(&entry{style: requestParam}, handler)
		}
	}
}

func (in *interpreter) registerGo(c *call) *value {
	if len(c.args) < 2 {
		return nil
	}
	e := &entry{style: goParams}
	if name := nameIn(c.arg(0)); c.name == "RegisterTool" && name != "" && isFunction(c.arg(2)) {
		e.style, e.tool = goLastParam, in.toolNamed(name, in.file, c.node)
		e.tool.listed, e.tool.Description = true, c.arg(1).text
	} else if definition := c.args[len(c.args)-2]; c.name == "AddTool" {
		e.tool = in.goTool(definition, c.node)
	}
	in.enlist(e, c.args[len(c.args)-1])
	return nil // it may be the project's own method, too
}

func (in *interpreter) goTool(definition *value, n *ir.Node) *tool {
	name := nameIn(in.anyField(definition, "Name"))
	if name == "" {
		return nil
	}
	t := in.toolNamed(name, in.file, n)
	in.describe(t, definition)
	return t
}

// registerRecord knows mcp-go's ServerTool.
func (in *interpreter) registerRecord(v *value, n *ir.Node) {
	if t := in.goTool(in.anyField(v, "Tool"), n); t != nil {
		in.enlist(&entry{style: goParams, tool: t}, in.anyField(v, "Handler"))
	}
}

func isGoRequest(p ir.Param) bool {
	return p.Type != nil && slices.Contains([]string{"CallToolRequest", "ReadResourceRequest", "GetPromptRequest"}, p.Type.Text)
}

// registerByShape knows a handler by its signature in Go, or by its test for MCP's method.
func (in *interpreter) registerByShape(f *object) {
	if params := f.params(); f.file.Language == ir.Go && len(params) > 1 && isGoRequest(params[1]) {
		in.enlist(&entry{style: goParams, fallback: true}, objectValue(f))
	} else if in.speaksMCP[f.file] && testsForCall(f.function.Body) {
		in.enlist(&entry{style: rawMessage, fallback: true}, objectValue(f))
	}
	f.function.registered = false
}

const callMethod = "tools/call"

func testsForCall(n *ir.Node) bool {
	return n != nil && (n.Op == ir.Binary && n.Kids[1].Text == callMethod || slices.ContainsFunc(n.Kids, testsForCall))
}

// registerFile knows a tool that is a file, with a default function beside its metadata.
func (in *interpreter) registerFile(m *module) {
	metadata, handler := m.scope.vars["metadata"], m.scope.vars["default"]
	if metadata == nil || handler == nil || m.scope.vars["schema"] == nil {
		return
	}
	if name, f := nameIn(in.anyField(metadata, "name")), handler.find(is(functionObject)); name != "" && f != nil {
		t := in.toolNamed(name, f.file, f.function.node)
		t.schema = in.schemaOf(m.scope.vars["schema"], 0)
		in.describe(t, metadata)
		in.enlist(&entry{style: firstParam, tool: t}, handler)
	}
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
