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

func seen(v *value, view view) *value {
	return (&value{flows: v.flows, text: v.text, marks: v.marks & noConfine}).changed(func(f *flow) { f.view |= view })
}
