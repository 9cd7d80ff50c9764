package taint

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
)

// A value is all that an expression may be. It is never changed once shared.
type value struct {
	flows   []flow
	objects []*object
	// text is as much of a string as is known, with holes. It is empty if nothing is.
	text  string
	truth truth
	when  *outcomes
	marks mark
}

// Holes in a text.
const (
	hole          = "\x00"
	untrustedHole = "\x01"
	holes         = hole + untrustedHole
)

type truth uint8

const (
	either truth = iota
	truthy
	falsy
)

type mark uint16

const (
	steered   mark = 1 << iota // the caller has a say in it
	isString                   // a literal's, even if empty
	isNull                     // or false
	position                   // of a search: -1 stands for false
	fallible                   // its outcomes are those of an error beside it
	noConfine                  // a folder such as the working one, which is no boundary
	isBoolean
	isRequest
	isCount // of a list
	isType  // the name of a type: it is true if that is a number
)

// Limits on a value.
const (
	maxFlows   = 16
	maxLists   = 8
	maxObjects = 1024
	maxText    = 32 << 10
	maxNesting = 3
)

var (
	unknown    = &value{}
	nullValue  = &value{truth: falsy, marks: isNull}
	trueValue  = &value{truth: truthy, marks: isBoolean}
	falseValue = &value{truth: falsy, marks: isNull | isBoolean}
	steeredAny = &value{marks: steered}
)

// A flow is one origin's presence in a value.
type flow struct {
	origin *origin
	safe   fact // by what was done to this copy
	view   view
	quote  byte // the quotation mark that it was put inside
	trail  *trail
}

// A view is what was done to a flow that changes what a check or a sink means.
type view uint16

const (
	embedded    view = 1 << iota // in other text, after the start
	based                        // joined to a folder of the server's
	normalised                   // as a path, rid of its dot segments
	relative                     // made relative to a folder
	sharedRoot                   // the common part of it and a folder
	parsedURL                    // an object with a host and a scheme
	pathObject                   // an object with a parent and a name
	shellQuoted                  // as one word
	literal                      // written as a string literal
	afterBase                    // put straight after a URL of which we know nothing
	syntaxNode                   // of a parsed expression, so that a test of its type is a test of the text
	folderOnly                   // of a path whose file's name is the server's
	mildOption                   // given to a program with no option that is known to do harm
)

// A trail is the way that a flow came, last step first.
type trail struct {
	finding.Step
	before *trail
}

func textValue(text string) *value {
	if text == "" {
		return &value{truth: falsy, marks: isString}
	}
	return &value{text: text, truth: truthy, marks: isString}
}

func objectValue(o *object) *value { return &value{objects: []*object{o}, truth: truthy} }

// exact gives a string that is known in full.
func (v *value) exact() (string, bool) {
	return v.text, (v.text != "" || v.marks&isString != 0) && len(v.flows) == 0 && !strings.ContainsAny(v.text, holes)
}

func (v *value) isSteered() bool {
	return len(v.flows) > 0 || v.marks&steered != 0 || len(v.objects) == 1 && len(v.objects[0].ifEmpty) > 0
}

func (v *value) isEmpty() bool {
	return len(v.flows) == 0 && len(v.objects) == 0 && v.text == "" && v.when == nil && v.marks&steered == 0
}

// find returns the first of the value's objects that passes a test, or nil.
func (v *value) find(test func(*object) bool) *object {
	if i := slices.IndexFunc(v.objects, test); i >= 0 {
		return v.objects[i]
	}
	return nil
}

// changed copies the value, with each flow changed.
func (v *value) changed(change func(*flow)) *value {
	if len(v.flows) == 0 {
		return v
	}
	c := *v
	c.flows = slices.Clone(v.flows)
	for i := range c.flows {
		change(&c.flows[i])
	}
	return &c
}

// under makes facts the value's own, so that they outlast the path on which they hold.
func (v *value) under(fs facts) *value {
	if !slices.ContainsFunc(v.flows, func(f flow) bool { return !f.safe.has(fs.about(f.origin)) }) {
		return v
	}
	return v.changed(func(f *flow) { f.safe |= fs.about(f.origin) })
}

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

// deepFlows are those of the value and of the lists and records in it.
func (v *value) deepFlows() []flow { return v.flowsTo(maxNesting) }

func (v *value) flowsTo(depth int) []flow {
	flows := v.flows
	for _, o := range v.objects {
		if depth == 0 || !o.tainted || o.kind != listObject && o.kind != recordObject {
			continue
		}
		for _, member := range o.members() {
			if len(flows) >= maxFlows {
				break
			}
			flows = joinFlows(flows, member.flowsTo(depth-1))
		}
	}
	return flows
}

func (v *value) isTainted() bool {
	return len(v.flows) > 0 || v.find(func(o *object) bool { return o.tainted }) != nil
}

// flat is the value as text, with all that it holds.
func (v *value) flat() *value {
	if len(v.objects) == 0 && v.when == nil {
		return v
	}
	return &value{flows: v.deepFlows(), text: v.text, marks: v.marks & (steered | noConfine)}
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

// shows gives what is known if the value has some truth. An empty text is harmless.
func (v *value) shows(t truth) (fs facts) {
	switch {
	case v.when != nil && t == truthy:
		return v.when.ifTrue
	case v.when != nil:
		return v.when.ifFalse
	case t == falsy:
		if len(v.objects) == 1 {
			fs = v.objects[0].ifEmpty
		}
		for _, f := range v.flows {
			if f.origin.role < eachPiece {
				fs = fs.with(f.origin, harmless)
			}
		}
	}
	return fs
}

func (v *value) negated() *value {
	n := &value{marks: v.marks & steered, truth: [...]truth{either, falsy, truthy}[v.truth]}
	if v.isSteered() || v.when != nil {
		n.when, n.marks = &outcomes{v.shows(falsy), v.shows(truthy)}, steered
	}
	return n
}
