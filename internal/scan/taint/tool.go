package taint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

// A tool is one that the server declares or handles.
type tool struct {
	finding.Tool
	schema *schema
	paths  map[string]bool
	// listed is false while it is only a name that a dispatcher compares with.
	listed bool
}

func (in *interpreter) toolNamed(name string, file *ir.File, n *ir.Node) *tool {
	if in.tools[name] == nil {
		in.tools[name] = &tool{Tool: finding.Tool{Name: name, File: file.Path, Line: max(int(n.Line), 1)}, schema: &schema{}, paths: map[string]bool{}}
	}
	return in.tools[name]
}

func (t *tool) noteEffects(more effects) {
	if t.Effects == nil {
		t.Effects = effects{}
	}
	for effect, step := range more {
		if _, ok := t.Effects[effect]; !ok {
			t.Effects[effect] = step
		}
	}
}

// nameIn gives "" unless v could be a tool's name.
func nameIn(v *value) string {
	if v == nil {
		return ""
	}
	name, exact := v.exact()
	if !exact || len(name) > 128 || v.marks&isString == 0 || strings.ContainsAny(name, "\n") {
		return ""
	}
	return name
}

// describe takes what a record says of a tool.
func (in *interpreter) describe(t *tool, v *value) {
	t.listed = true
	t.Description = cmp.Or(in.anyField(v, "description", "Description").text, t.Description)
	for _, holder := range []*value{v, in.anyField(v, "annotations", "Annotations")} {
		if hint := in.anyField(holder, "readOnlyHint", "ReadOnlyHint", "read_only_hint"); hint.marks&isBoolean != 0 {
			t.ReadOnly = hint.truth == truthy
		}
	}
	if s := in.schemaIn(v); s != nil && len(t.schema.fields) == 0 {
		t.schema = in.schemaOf(s, 0)
	}
}

func (in *interpreter) anyField(v *value, names ...string) *value {
	for _, o := range v.objects {
		for _, name := range names {
			if found := in.ownField(v, o, name); found != nil {
				return found
			}
		}
	}
	return unknown
}

// ownField is nil unless the object was given that very field.
func (in *interpreter) ownField(v *value, o *object, name string) *value {
	if o.kind == instanceObject && o.fields[name] == nil && o.owner.fields[name] != nil {
		return in.bound(o.owner.fields[name], v)
	}
	if o.kind == recordObject || o.kind == instanceObject || o.kind == classObject {
		return o.fields[name]
	}
	return nil
}

func (in *interpreter) fieldAmong(v *value, list string, test func(*value) bool) *value {
	for _, o := range v.objects {
		for name := range strings.FieldsSeq(common().Words[list]) {
			if found := in.ownField(v, o, name); found != nil && test(found) {
				return found
			}
		}
	}
	return nil
}

func (in *interpreter) schemaIn(v *value) *value {
	return in.fieldAmong(v, "schemas", func(s *value) bool { return s.text == "" && s.find(is(listObject)) == nil })
}

func isFunction(v *value) bool { return v.find(is(functionObject)) != nil }

// declareTool knows a tool's definition by its shape, wherever it is later registered.
func (in *interpreter) declareTool(v *value, n *ir.Node) {
	definition := v
	name := nameIn(in.anyField(v, "name"))
	if name == "" {
		definition = in.anyField(v, "definition", "tool", "schema", "metadata")
		name = nameIn(in.anyField(definition, "name"))
	}
	if name == "" || strings.Contains(name, " ") {
		return
	}
	handler, hasSchema := in.fieldAmong(v, "handlers", isFunction), in.schemaIn(definition) != nil
	described := in.anyField(definition, "description") != unknown || handler != nil && hasSchema && in.schemaIn(definition).find(is(schemaObject)) != nil
	if in.anyField(definition, "inputSchema", "input_schema") == unknown && (!described || !hasSchema || handler == nil && in.anyField(v, "in") != unknown) {
		return
	}
	t := in.toolNamed(name, in.file, n)
	if handler == nil && in.anyField(definition, "inputSchema", "input_schema") == unknown {
		// It may be a tool, or one of anything else that has a name and a schema.
		listed := t.listed
		defer func() { t.listed = listed }()
	}
	if in.describe(t, definition); handler != nil {
		in.enlist(&entry{style: byParamName, fallback: true, tool: t}, handler)
	}
}

// A choice is a condition that holds on one side only for some tool.
type choice struct {
	tool      *tool
	side      truth
	arguments *origin
}

// toolChosenBy knows a dispatcher's test of the tool's name.
func (in *interpreter) toolChosenBy(n *ir.Node) *choice {
	switch {
	case in.arguments == nil:
	case n.Op == ir.Not:
		if c := in.toolChosenBy(n.Kids[0]); c != nil && n.Kids[0].Op == ir.Binary {
			c.side = falsy
			return c
		}
	case n.Op == ir.And || n.Op == ir.Or:
		return in.toolChosenBy(n.Kids[0])
	case n.Op == ir.Binary && n.Text == "==" && n.Kids[0].Dotted() != "" && (n.Kids[1].Op == ir.Text || n.Kids[1].Dotted() != ""):
		if !isToolName(in.eval(n.Kids[0])) {
			return nil
		}
		other := n.Kids[1]
		if other.Op == ir.Field && other.Text == "value" {
			other = other.Kids[0] // of an enumeration's member
		}
		if name := nameIn(in.eval(other)); name != "" {
			return &choice{in.toolNamed(name, in.file, n), truthy, in.arguments}
		}
	}
	return nil
}

func (in *interpreter) enterTool(s state, c *choice) state {
	outer := in.state
	in.state = s
	in.tool, c.tool.listed = c.tool, true
	if c.arguments != nil {
		in.validate(c.tool.schema, &value{flows: []flow{{origin: c.arguments, trail: &trail{}}}})
	}
	s, in.state = in.state, outer
	return s
}

func (in *interpreter) enterHandler(s state, t *tool) state {
	if s.tool == t {
		return s
	}
	return in.enterTool(s, &choice{tool: t, arguments: in.arguments})
}

// handlersIn gives the methods that a dispatcher may pick by a tool's name.
func (in *interpreter) handlersIn(v *value, o *object, name *value) *value {
	prefix, _, _ := strings.Cut(name.text, untrustedHole)
	holder, found := o, unknown
	if o.kind == instanceObject {
		holder = o.owner
	}
	for _, key := range holder.keys {
		name, ok := strings.CutPrefix(key, prefix)
		if f := holder.fields[key].find(is(functionObject)); ok && f != nil && (prefix != "" || in.tools[name] != nil) {
			f.tool = in.toolNamed(name, f.file, f.function.node)
			found = join(found, in.bound(holder.fields[key], v))
		}
	}
	return found
}

// visible shows the parts of a description that are not known.
func visible(text string) string {
	return strings.NewReplacer(hole, "…", untrustedHole, "…").Replace(text)
}

func (in *interpreter) listTools() (tools []finding.Tool) {
	for _, name := range slices.Sorted(maps.Keys(in.tools)) {
		t := in.tools[name]
		if !t.listed {
			continue
		}
		t.Description = visible(t.Description)
		for _, f := range t.schema.fields {
			if !slices.ContainsFunc(t.Arguments, func(a finding.Argument) bool { return a.Name == f.name }) && f.name != anyKey {
				t.Arguments = append(t.Arguments, finding.Argument{Name: f.name, Description: visible(f.description), Path: t.paths[f.name]})
			}
		}
		tools = append(tools, t.Tool)
	}
	return tools
}
