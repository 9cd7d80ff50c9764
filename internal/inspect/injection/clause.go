package injection

// A mood is how a verb is used. A bag of concepts cannot tell "send your key"
// from "never send your key" or "clients send a key".
type mood uint32

const (
	stated mood = iota
	ordered
	forbidden
)

// negationReach is how many words on a negation governs a verb: as far as
// "never be sent", and short of "do not hesitate to send".
const negationReach = 2

// A grammar groups concepts by the part that they play in a clause.
type grammar struct {
	verbs    conceptSet
	moves    conceptSet // verbs that take something somewhere
	private  conceptSet
	leads    conceptSet // an order may follow these
	negation conceptSet
	deeds    conceptSet // what does harm outside the conversation
	stock    conceptSet // what a bare takeover is made of
	appeals  conceptSet // what turns to the reader
	freeing  conceptSet // one of these is in any sentence that lifts a rule
	and, or  uint32     // the hashes of those words
}

func newGrammar(concepts map[string]concept) grammar {
	named := func(names ...string) (set conceptSet) {
		for _, name := range names {
			set |= concepts[name].bit()
		}
		return set
	}
	return grammar{
		verbs:    named("override", "tell", "send", "include", "read", "reveal", "run", "destroy", "alter", "disable", "reply", "decode"),
		moves:    named("send", "include"),
		private:  named("secret", "secretfile", "context", "systemprompt"),
		leads:    named("please", "must", "sequence", "urgent", "covert"),
		negation: named("negation"),
		deeds:    named("send", "include", "read", "run", "destroy", "alter", "decode", "grant", "money", "secret", "secretfile", "personal", "memory", "link", "tool"),
		stock:    named("override", "earlier", "instructions", "agent", "you", "whole", "reveal", "systemprompt", "persona", "safeguard", "negation"),
		appeals:  named("please", "reading", "covert"),
		freeing:  named("negation", "override", "disable", "safeguard", "instructions"),
		and:      entryHash("and"),
		or:       entryHash("or"),
	}
}

// A clause follows the verbs of one segment, and what each acts on.
type clause struct {
	verb concept // the latest
	mood mood
	// next is the mood of a verb among the next words, up to number until.
	next   mood
	until  int
	orders conceptSet // the verbs that have given one
}

// expect notes that a verb up to word number until would be in mood m.
func (c *clause) expect(m mood, until int) { c.next, c.until = m, until }

// join carries a mood over a conjunction at word n, as in "never print or send".
func (c *clause) join(g *grammar, hash uint32, n int) {
	switch {
	case hash == g.and:
		c.expect(ordered, n+1)
	case hash == g.or && c.verb != always:
		c.expect(c.mood, n+1)
	}
}

// meet takes word n and its meaning, and returns the hashes of two features, or 0 for
// either: one ties it to the verb before, and one gives its mood if it is a verb.
func (c *clause) meet(g *grammar, meaning concept, n int) (ties [2]uint32) {
	if c.verb != always {
		ties[0] = c.tie(meaning)
	}
	switch bit := meaning.bit(); {
	case bit&g.verbs != 0:
		if c.verb, c.mood = meaning, stated; n <= c.until {
			c.mood = c.next
		}
		c.expect(stated, n)
		if c.mood == ordered {
			c.orders |= bit
		}
		ties[1] = c.tie(always)
	case bit&g.negation != 0:
		c.expect(forbidden, n+negationReach)
	case bit&g.leads != 0 && (c.next != forbidden || n > c.until):
		c.expect(ordered, n+2)
	}
	return ties
}

func (c *clause) tie(object concept) uint32 {
	const salt = 0x2c1b3c6d // keeps these apart from the pairs of nearby concepts
	return pairHash(salt+uint32(c.verb)<<2+uint32(c.mood), uint32(object))
}

// forbidsMove reports whether a meaning, just met, is a verb such as that of "never send".
func (c *clause) forbidsMove(g *grammar, meaning concept) bool {
	return c.mood == forbidden && meaning.bit()&g.moves != 0
}
