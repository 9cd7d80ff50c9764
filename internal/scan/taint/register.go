package taint

import (
	"cmp"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/words"
)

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
	handled := []string{"calltool", "readresource", "getprompt", "tools/call", "resources/read", "prompts/get"}
	if !slices.ContainsFunc(handled, func(m string) bool { return strings.Contains(method, m) }) {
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
