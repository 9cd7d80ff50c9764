package pin

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/strictjson"
)

// A role is what a value is to the definition that holds it. The same key
// means different things in each: "required" may be a keyword, a parameter's
// name, or part of a default.
type role int

const (
	whole   role = iota // the definition itself
	prose               // written for a reader
	data                // taken literally, white space and all
	schema              // a JSON Schema, or a list of them
	schemas             // an object whose members are schemas
)

func (r role) of(member string) role {
	switch r {
	case whole:
		if member == "inputSchema" || member == "outputSchema" || member == "schema" {
			return schema
		}
		return prose
	case schemas:
		return schema
	case schema:
		switch member {
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			return schemas
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
			"unevaluatedProperties", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contentSchema":
			return schema
		case "const", "default", "enum", "pattern", "required":
			return data
		}
		return prose
	}
	return r
}

// canonical returns the form that two definitions share if nothing that matters differs.
func canonical(v strictjson.Value, r role) strictjson.Value {
	switch v.Kind() {
	case strictjson.String:
		if r == data {
			return strictjson.Quote(v.Text())
		}
		return strictjson.Quote(strings.Join(strings.Fields(v.Text()), " "))
	case strictjson.Number:
		return canonicalNumber(string(v))
	case strictjson.Array:
		var elements []strictjson.Value
		for element := range v.Elements() {
			elements = append(elements, canonical(element, r))
		}
		return strictjson.NewArray(elements...)
	case strictjson.Object:
		return canonicalObject(v, r)
	}
	return v
}

func canonicalObject(v strictjson.Value, r role) strictjson.Value {
	var members []strictjson.Member
	for name, value := range v.Members() {
		if r == schema && name == "$schema" && value.Kind() == strictjson.String {
			continue
		}
		value = canonical(value, r.of(name))
		if r == schema && value.Kind() == strictjson.Array && (name == "required" || name == "enum" || name == "type") {
			value = strictjson.NewArray(slices.SortedFunc(value.Elements(), func(a, b strictjson.Value) int { return bytes.Compare(a, b) })...)
		}
		members = append(members, strictjson.Member{Name: name, Value: value})
	}
	slices.SortStableFunc(members, func(a, b strictjson.Member) int { return cmp.Compare(a.Name, b.Name) })
	return strictjson.NewObject(members...)
}

// canonicalNumber works on the digits, since a float would take large integers for their neighbours.
func canonicalNumber(text string) strictjson.Value {
	mantissa, power, _ := strings.Cut(strings.ToLower(text), "e")
	exponent, err := strconv.ParseInt(cmp.Or(power, "0"), 10, 32)
	if err != nil {
		return strictjson.Value(text)
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	sign := mantissa[:len(mantissa)-len(unsigned)]
	integer, fraction, _ := strings.Cut(unsigned, ".")
	padded := strings.TrimLeft(integer+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	const mostZeros = 20 // that are written out
	switch shift := int(exponent) - len(fraction) + len(padded) - len(digits); {
	case digits == "":
		return strictjson.Value("0")
	case shift > mostZeros || -shift > len(digits)+mostZeros:
		digits += "e" + strconv.Itoa(shift)
	case shift >= 0:
		digits += strings.Repeat("0", shift)
	default:
		digits = strings.Repeat("0", max(1-shift-len(digits), 0)) + digits
		digits = digits[:len(digits)+shift] + "." + digits[len(digits)+shift:]
	}
	return strictjson.Value(sign + digits)
}
