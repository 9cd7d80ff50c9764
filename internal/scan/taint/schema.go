package taint

import (
	"cmp"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// A schema is what a type or a validator lets through.
type schema struct {
	safe        fact
	description string
	fields      []field
	// checks must return true, and assertions must not throw.
	checks, assertions []*value
	inner              *value // the type inside an Optional or a list
}

type field struct {
	name string
	*schema
}

func (in *interpreter) schemaValue(s schema) *value {
	o := in.newObject(schemaObject)
	o.schema = &s
	return objectValue(o)
}

func schemaActions() map[string]action {
	return map[string]action{
		"field": func(in *interpreter, c *call) *value {
			s := schema{description: cmp.Or(c.keyword("description"), unknown).text}
			if p := cmp.Or(c.keyword("pattern"), c.keyword("regex")); p != nil {
				s.safe = in.allowedBy(p)
			}
			return in.schemaValue(s)
		},
		"validator": func(in *interpreter, c *call) *value { return in.schemaValue(schema{assertions: c.args}) },
		"validate-model": func(in *interpreter, c *call) *value {
			in.validate(in.schemaOf(c.arg(0), 0), c.arg(1))
			return c.arg(1)
		},
	}
}

func (in *interpreter) allowedBy(p *value) fact {
	if p.find(is(patternObject)) == nil {
		p = in.patternValue(p.text, "")
	}
	return p.find(is(patternObject)).pattern.matched(false, false)
}

// schemaOf reads a type, a validator, a record of them, or a JSON Schema.
func (in *interpreter) schemaOf(v *value, depth int) *schema {
	s := &schema{}
	if v.marks&isNull != 0 {
		s.safe = harmless
	}
	for _, o := range v.objects[:min(len(v.objects), 256)] {
		switch {
		case depth > maxNesting || in.spent():
		case o.kind == schemaObject:
			s.add(o.schema)
		case o.kind == externalObject && in.rules().types[o.name] == "harmless":
			s.safe = harmless
		case o.kind == externalObject && in.rules().types[o.name] == "web-url":
			s.safe |= knownScheme | leading
		case o.kind == classObject:
			s.add(in.modelSchema(o))
		case o.kind == recordObject && (o.fields["properties"] != nil || o.fields["type"] != nil && o.fields["type"].text != ""):
			s.add(in.jsonSchema(o, depth))
		case o.kind == recordObject:
			for _, key := range o.keys {
				s.fields = append(s.fields, field{key, in.schemaOf(o.fields[key], depth+1)})
			}
		}
	}
	return s
}

func (s *schema) add(other *schema) {
	s.safe, s.description = s.safe|other.safe, cmp.Or(other.description, s.description)
	if len(s.fields)+len(s.checks)+len(s.assertions) > maxItems {
		return
	}
	s.fields, s.checks, s.assertions = slices.Concat(s.fields, other.fields), slices.Concat(s.checks, other.checks), slices.Concat(s.assertions, other.assertions)
}

// jsonSchema is enforced by Python's SDK. The others only publish it.
func (in *interpreter) jsonSchema(o *object, depth int) *schema {
	v := objectValue(o)
	s := &schema{description: in.field(v, "description").text}
	switch kind := in.field(v, "type").text; {
	case kind == "number" || kind == "integer" || kind == "boolean" || o.fields["enum"] != nil:
		s.safe = harmless
	case o.fields["pattern"] != nil:
		s.safe = in.allowedBy(o.fields["pattern"])
	case kind == "array":
		s.safe = in.schemaOf(in.field(v, "items"), depth+1).safe
	}
	if in.file.Language != ir.Python && s.safe != 0 {
		s.safe = declared
	}
	if properties := in.field(v, "properties").find(is(recordObject)); properties != nil {
		for _, key := range properties.keys {
			s.fields = append(s.fields, field{key, in.schemaOf(properties.fields[key], depth+1)})
		}
	}
	return s
}

// modelSchema reads a class of pydantic's, an enumeration, or a Go struct.
func (in *interpreter) modelSchema(class *object) *schema {
	if class.class.schema != nil {
		return class.class.schema
	}
	// A model that holds itself finds it empty.
	s := &schema{}
	class.class.schema = &schema{}
	defer func() { class.class.schema = s }()
	if in.isEnum(class) {
		s.safe = harmless
		return s
	}
	for _, c := range in.lineage(class) {
		if c.kind != classObject {
			continue
		}
		for _, m := range c.class.members {
			switch init := m.Kids[0]; {
			case m.Kids[1] != nil:
				f := field{m.Text, in.schemaOf(in.evalAt(c, m.Kids[1]), 1)}
				if c.file.Language == ir.Go && init != nil {
					_, tag, _ := strings.Cut(init.Text, `jsonschema:"`)
					f.description, _, _ = strings.Cut(tag, `"`)
				} else if v := c.fields[m.Text]; v != nil && v.find(is(schemaObject)) != nil {
					f.add(in.schemaOf(v, 1))
				}
				s.fields = append(s.fields, f)
			case init != nil && init.Op == ir.Lambda:
				s.fields = append(s.fields, validatedFields(init.Func, c.fields[m.Text])...)
			}
		}
	}
	return s
}

func validatedFields(f *ir.Func, method *value) (fields []field) {
	for _, d := range f.Decorators {
		if d.Op == ir.Call && strings.HasSuffix(d.Kids[0].Text, "validator") && method != nil {
			for _, name := range d.Kids[1:] {
				if name.Op == ir.Text {
					fields = append(fields, field{name.Text, &schema{assertions: []*value{method}}})
				}
			}
		}
	}
	return fields
}

// validate learns what holds for a value that has passed a schema.
func (in *interpreter) validate(s *schema, v *value) {
	if !v.isTainted() || in.spent() {
		return
	}
	in.learn(v, s.safe)
	c := &call{node: &ir.Node{}, args: []*value{v}}
	for _, check := range s.checks {
		shown := in.callValue(check, c).shows(truthy)
		in.facts = in.facts.union(shown)
	}
	for _, assertion := range s.assertions {
		in.callValue(assertion, c)
	}
	for _, f := range s.fields {
		if f.safe != 0 || len(f.fields)+len(f.checks)+len(f.assertions) > 0 {
			in.validate(f.schema, in.field(v, f.name))
		}
	}
}

// genericType reads Literal[...], Annotated[...] and the like, or gives nil.
func (in *interpreter) genericType(v, key *value) *value {
	o := v.find(is(externalObject))
	if o == nil || in.file.Language == ir.JavaScript {
		return nil
	}
	args := in.elementsOrSelf(key)
	switch in.rules().types[o.name] {
	case "literal":
		return in.schemaValue(schema{safe: harmless})
	case "annotated":
		s := schema{}
		for _, arg := range args {
			s.add(in.schemaOf(arg, 1))
			if text, exact := arg.exact(); exact {
				s.description = text
			}
		}
		return in.schemaValue(s)
	case "container":
		return in.unionType(args...)
	}
	return nil
}

func (in *interpreter) unionType(types ...*value) *value {
	s := schema{safe: harmless}
	for _, t := range types {
		if len(t.objects) == 0 && t.marks&isNull == 0 {
			return steeredBy(types...)
		}
		part := in.schemaOf(t, 1)
		safe := s.safe & part.safe
		s.add(part)
		if s.safe = safe; s.inner == nil && len(t.objects) > 0 {
			s.inner = t
		}
	}
	return in.schemaValue(s)
}

func (in *interpreter) schemaField(o *object, name string) *value {
	if name != "shape" {
		return nil
	}
	shape := in.newObject(recordObject)
	for _, f := range o.schema.fields {
		shape.put(f.name, in.schemaValue(*f.schema))
	}
	return objectValue(shape)
}
