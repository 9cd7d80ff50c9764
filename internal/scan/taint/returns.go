package taint

import (
	"cmp"
	"slices"
)

// result blends the function's returns. Tuples and records are blended member by
// member, so that checking an error or a "valid" field shows what the function checked.
func (in *interpreter) result() *value {
	alternatives := make([]alternative, len(in.returns))
	var shapes []*object
	for i, r := range in.returns {
		alternatives[i] = alternative{r.result, r.facts}
		if r.bySettings {
			alternatives[i].facts = r.facts.union(commonFacts(in.returns))
		}
		if o := r.result.find(func(o *object) bool { return o.kind == listObject || o.kind == recordObject }); o != nil && len(r.result.objects) == 1 {
			shapes = append(shapes, o)
		}
	}
	in.creditSettings(alternatives)
	whole := blend(alternatives)
	if len(shapes) < 2 || slices.ContainsFunc(shapes, func(o *object) bool {
		return o.kind != shapes[0].kind || len(o.items) != len(shapes[0].items) || len(o.keys) > 16
	}) {
		return whole
	}
	merged, c := in.newObject(shapes[0].kind), *whole
	merged.isTuple = shapes[0].isTuple
	column := func(pick func(*object) *value) *value {
		var cells []alternative
		for _, a := range alternatives {
			if len(a.objects) == 1 && slices.Contains(shapes, a.objects[0]) {
				cells = append(cells, alternative{cmp.Or(pick(a.objects[0]), nullValue), a.facts})
			}
		}
		return blend(cells)
	}
	for i := range shapes[0].items {
		merged.items = append(merged.items, column(func(o *object) *value { return o.items[i] }))
		merged.tainted = merged.tainted || merged.items[i].isTainted()
	}
	for _, shape := range shapes {
		for _, key := range shape.keys {
			if merged.fields[key] == nil {
				merged.put(key, column(func(o *object) *value { return o.fields[key] }))
			}
		}
	}
	c.objects = append(slices.DeleteFunc(slices.Clone(c.objects), func(o *object) bool { return slices.Contains(shapes, o) }), merged)
	return &c
}

// creditSettings gives "if (!roots) return true" the facts of the checks that it skips.
func (in *interpreter) creditSettings(alternatives []alternative) {
	for i, r := range in.returns {
		if !r.bySettings || len(r.result.flows) > 0 {
			continue
		}
		var later []alternative
		for j, other := range in.returns {
			if !other.bySettings {
				later = append(later, alternatives[j])
			}
		}
		if len(later) == 0 {
			return
		}
		if t := r.result.truth; t != either {
			alternatives[i].facts = alternatives[i].facts.union(blend(later).shows(t))
		} else if w := r.result.when; w != nil {
			alternatives[i].value = &value{when: &outcomes{w.ifTrue.union(blend(later).shows(truthy)), w.ifFalse}, marks: steered}
		}
	}
}
