package taint

import "stockade.example/stockade/internal/scan/ir"

// isZod knows the library by its import or, in a bundle, by the name that everyone gives it.
func (in *interpreter) isZod(c *call) bool {
	if in.file.Language != ir.JavaScript {
		return false
	}
	if holder := c.node.Kids[0].Kids[0]; holder.Op != ir.Text && (holder.Text == "z" || holder.Text == "coerce" || holder.Text == "external_exports") {
		return true
	}
	return c.receiver.find(func(o *object) bool {
		return o.kind == schemaObject || o.kind == externalObject && rootOf(o.name) == "zod"
	}) != nil
}

func (in *interpreter) zod(c *call) *value {
	s := &schema{}
	if c.receiver.find(is(schemaObject)) != nil {
		s = in.schemaOf(c.receiver, 0)
	}
	switch c.name {
	case "number", "int", "boolean", "bigint", "enum", "nativeEnum", "literal", "uuid", "cuid", "ulid", "date", "datetime", "ip", "ipv4", "null":
		s.safe = harmless
	case "url", "httpUrl":
		s.safe |= leading
	case "regex":
		s.safe |= in.allowedBy(c.arg(0))
	case "startsWith":
		s.safe |= startsWith(c.arg(0).text)
	case "describe":
		s.description = c.arg(0).text
	case "refine":
		s.checks = append(s.checks, c.arg(0))
	case "transform":
		s.assertions = append(s.assertions, c.arg(0))
	case "object", "strictObject", "looseObject", "extend", "merge", "array", "optional", "nullable", "pipe", "and":
		s.add(in.schemaOf(c.arg(0), 0))
	case "preprocess":
		s.add(in.schemaOf(c.arg(1), 0))
	case "union":
		return in.unionType(in.elements(c.arg(0))...)
	case "or":
		return in.unionType(c.receiver, c.arg(0))
	case "toJSONSchema":
		return c.arg(0)
	case "parse", "parseAsync":
		in.validate(s, c.arg(0))
		return c.arg(0)
	case "safeParse", "safeParseAsync":
		// Its data exists only if the check passed.
		in.validate(s, c.arg(0))
		result := in.newObject(recordObject)
		result.put("data", c.arg(0))
		result.put("success", steeredBy(c.arg(0)))
		return objectValue(result)
	}
	return in.schemaValue(*s)
}
