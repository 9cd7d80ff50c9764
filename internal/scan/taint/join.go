package taint

import (
	"slices"
	"strings"
)

// join is what either value may be. A nil value is none at all.
func join(a, b *value) *value {
	switch {
	case a == nil:
		return b
	case b == nil || a == b:
		return a
	}
	j := &value{flows: joinFlows(a.flows, b.flows), objects: a.objects, marks: a.marks&b.marks | (a.marks|b.marks)&(steered|noConfine)}
	lists := 0
	for _, o := range a.objects {
		if o.kind == listObject {
			lists++
		}
	}
	for _, o := range b.objects {
		// Each append in Go makes a list, so branches would multiply them.
		if o.kind == listObject && (lists >= 2*maxLists || lists >= maxLists && !o.tainted) {
			continue
		} else if o.kind == listObject {
			lists++
		}
		if len(j.objects) < maxObjects && !slices.ContainsFunc(j.objects, o.same) {
			j.objects = append(slices.Clip(j.objects), o)
		}
	}
	if a.truth == b.truth {
		j.truth = a.truth
	}
	switch {
	case a.truth == falsy:
		j.text = b.text
	case b.truth == falsy:
		j.text = a.text
	default:
		if j.text = joinText(a.text, b.text); j.text == "" && a.text != b.text {
			j.marks &^= isString // or it would pass for the empty one
		}
	}
	return j
}

func joinFlows(a, b []flow) []flow {
	if len(a) == 0 {
		return b
	}
	for _, f := range b {
		i := slices.IndexFunc(a, func(g flow) bool { return g.origin == f.origin && g.view == f.view && g.quote == f.quote })
		switch {
		case i < 0 && len(a) < maxFlows:
			a = append(slices.Clip(a), f)
		case i >= 0 && !f.safe.has(a[i].safe):
			a = slices.Clone(a)
			f.safe &= a[i].safe
			a[i] = f
		}
	}
	return a
}

// joinText keeps the start that both share, and a final slash that either has.
func joinText(a, b string) string {
	if a == b {
		return a
	}
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	if strings.HasSuffix(a, "/") || strings.HasSuffix(b, "/") {
		return a[:n] + hole + "/"
	} else if n == 0 {
		return ""
	}
	return a[:n] + hole
}

// An alternative is a value, and what is known on the path that gave it.
type alternative struct {
	*value
	facts facts
}

// blend joins alternatives, and works out what the result's truth would show.
func blend(alternatives []alternative) *value {
	var all *value
	var when [2]facts
	var seen [2]bool
	for _, a := range alternatives {
		all = join(all, a.under(a.facts))
		for i, t := range []truth{truthy, falsy} {
			if a.truth != either && a.truth != t {
				continue
			}
			fs := a.facts.union(a.shows(t))
			if seen[i] {
				fs = fs.meet(when[i])
			}
			when[i], seen[i] = fs, true
		}
	}
	if all == nil {
		return nullValue
	}
	c := *all
	// Facts that hold either way say nothing of the value, and must not make a setting look like the caller's choice.
	if tells := seen[0] && seen[1] && (!when[0].cover(when[1]) || !when[1].cover(when[0])); tells {
		c.when, c.marks = &outcomes{when[0], when[1]}, c.marks|steered
	} else if len(all.flows) > 0 || all.marks&steered != 0 {
		c.when = &outcomes{when[0], when[1]}
	}
	return &c
}
