package taint

import (
	"slices"
	"strings"
)

// A fact is a set of things known about an untrusted text.
type fact uint32

const (
	noSemicolon fact = 1 << iota
	noPipe
	noAmpersand
	noDollar
	noBacktick
	noNewline
	noSpace
	noSingleQuote
	noDoubleQuote
	noBackslash
	noParenthesis
	noBrace
	noSlash
	noDot
	noColon

	noLeadingDash
	noLeadingSlash
	noDotDot

	contained    // as a path, it stays under some folder
	knownHost    // as a URL, its host was chosen or checked by the server
	knownScheme  // as a URL, likewise its scheme
	knownProgram // as a command, likewise its first word
	knownPrefix  // it starts with a word that the server chose
	queryQuoted  // it was escaped for a database
	declared     // a schema that nothing enforces says that it is harmless

	harmless = declared<<1 - 1
	leading  = noLeadingDash | noLeadingSlash
)

// characters are those that the first facts rule out, in their order.
const characters = ";|&$`\n '\"\\({/.:"

const anyCharacter fact = 1<<len(characters) - 1

func (f fact) has(all fact) bool { return f&all == all }

// absent gives the facts about a text that holds only characters for which may is true.
func absent(may func(rune) bool) (f fact) {
	for i, c := range characters {
		if !may(c) {
			f |= 1 << i
		}
	}
	return f
}

// without gives the facts about a text that does not hold part.
func without(part string) fact {
	switch part {
	case "..", "../":
		return noDotDot
	case "$(":
		return noDollar
	}
	return absent(func(c rune) bool { return string(c) != part })
}

// An origin is one untrusted input, or a part of one. Facts are about origins,
// so a check on one variable covers every other that holds the same text.
type origin struct {
	id     int
	name   string // of the argument
	role   originRole
	parent *origin
	parts  map[string]*origin
	// tested says that the server tried to restrict it somewhere, whether or not it succeeded.
	tested bool
}

type originRole uint8

const (
	plainText    originRole = iota
	wholeRequest            // holds params
	requestParams
	allArguments
	toolName
	allHeaders
	urlHost
	urlScheme
	eachPiece // of a split: what holds for them all holds for the whole
	firstPiece
	excerpt // the text less some of it, which says where the whole leads but not what it holds
	decoded // what held before decoding no longer does
)

const maxOriginDepth = 7

// madeBy starts the key of a part that an operation made, and that no name reads.
const madeBy = hole

func (in *interpreter) newOrigin(name string, role originRole) *origin {
	return &origin{id: in.nextID(), name: name, role: role}
}

func (in *interpreter) partOf(o *origin, key string, role originRole) *origin {
	if part := o.parts[key]; part != nil {
		return part
	}
	depth := 0
	for p := o; p != nil; p = p.parent {
		depth++
	}
	if depth > maxOriginDepth {
		return o
	}
	part := in.newOrigin(o.name, role)
	switch {
	case strings.HasPrefix(key, madeBy):
	case o.role == allArguments:
		part.name = key
	case o.role == allHeaders:
		part.name = "header " + key
	}
	if o.parts == nil {
		o.parts = map[string]*origin{}
	}
	part.parent, o.parts[key] = o, part
	return part
}

func (o *origin) markTested() {
	for ; o != nil && (o.role == plainText || o.role >= urlHost); o = o.parent {
		o.tested = true
	}
}

func (o *origin) wasTested() bool { return o != nil && (o.tested || o.parent.wasTested()) }

// Facts are what is known on one path through the program. They are never changed in place.
type facts []known

const maxFacts = 128

type known struct {
	origin *origin
	fact   fact
}

func (fs facts) about(o *origin) (f fact) {
	for ; o != nil; o = o.parent {
		for _, k := range fs {
			if k.origin == o {
				f |= k.fact
			}
		}
		if o.role == decoded && f != harmless {
			break
		}
	}
	return f
}

// with adds a fact, and what it implies for the whole of which o is a part.
func (fs facts) with(o *origin, f fact) facts {
	if f == 0 || len(fs) >= maxFacts || fs.about(o).has(f) {
		return fs
	}
	fs = slices.Clone(fs)
	if i := slices.IndexFunc(fs, func(k known) bool { return k.origin == o }); i >= 0 {
		fs[i].fact |= f
	} else {
		fs = append(fs, known{o, f})
	}
	switch {
	case o.role == eachPiece:
		return fs.with(o.parent, f)
	case o.role == excerpt:
		return fs.with(o.parent, f&(contained|knownHost))
	case o.role == decoded:
		return fs.with(o.parent, f&(contained|knownHost|noDotDot))
	case o.role == urlHost && f.has(knownHost):
		return fs.with(o.parent, knownHost)
	case o.role == urlScheme && f.has(knownScheme):
		return fs.with(o.parent, knownScheme)
	case o.role == firstPiece && f == harmless:
		return fs.with(o.parent, knownProgram)
	}
	return fs
}

func (fs facts) union(other facts) facts {
	if len(fs) == 0 {
		return other
	}
	for _, k := range other {
		fs = fs.with(k.origin, k.fact)
	}
	return fs
}

func (fs facts) cover(other facts) bool {
	return !slices.ContainsFunc(other, func(k known) bool { return !fs.about(k.origin).has(k.fact) })
}

func (fs facts) meet(other facts) (both facts) {
	if slices.Equal(fs, other) {
		return fs
	}
	for _, k := range slices.Concat(fs, other) {
		f := fs.about(k.origin) & other.about(k.origin)
		if !both.about(k.origin).has(f) {
			both = append(both, known{k.origin, f})
		}
	}
	return both
}

// Outcomes are what a value's being true or false would show.
type outcomes struct{ ifTrue, ifFalse facts }

func (in *interpreter) safety(f flow) fact { return f.safe | in.facts.about(f.origin) }
