package taint

import (
	"cmp"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// actions are the roles that rules can give to a library's functions.
func actions() map[string]action {
	all := map[string]action{}
	for _, group := range []map[string]action{checkActions(), textActions(), pathActions(), collectionActions(), controlActions(), entryActions(), schemaActions()} {
		for role, act := range group {
			all[role] = act
		}
	}
	return all
}

// onFirst makes an action of a function of the first argument.
func onFirst(change func(*interpreter, *value) *value) action {
	return func(in *interpreter, c *call) *value { return change(in, c.arg(0)) }
}

func testing(ifTrue, ifFalse fact) action {
	return onFirst(func(_ *interpreter, v *value) *value { return test(v, ifTrue, ifFalse) })
}

func cleaning(how string, gained fact) action {
	return func(in *interpreter, c *call) *value { return in.cleaned(in.newList(c.all()...), how, gained) }
}

func checkActions() map[string]action {
	return map[string]action{
		"harmless":    func(*interpreter, *call) *value { return unknown },
		"length":      onFirst(func(_ *interpreter, v *value) *value { return lengthOf(v) }),
		"look":        func(_ *interpreter, c *call) *value { return steeredBy(c.args...) },
		"truth":       onFirst(func(_ *interpreter, v *value) *value { return v.negated().negated() }),
		"is-harmless": testing(harmless, 0),
		"is-harmful":  testing(0, harmless),
		"require-harmless": onFirst(func(in *interpreter, v *value) *value {
			in.learn(v, harmless)
			return unknown
		}),
		"parse-harmless": onFirst(func(_ *interpreter, v *value) *value {
			return &value{when: test(v, harmless, 0).when, marks: fallible | steeredBy(v).marks}
		}),
		"type-of": onFirst(func(_ *interpreter, v *value) *value {
			return &value{when: test(&value{flows: v.flows}, harmless, 0).when, marks: isType | steeredBy(v).marks}
		}),
		"is-instance":  (*interpreter).isInstance,
		"syntax-nodes": onFirst(func(in *interpreter, v *value) *value { return seen(in.part(v, "nodes", eachPiece), syntaxNode) }),
		"node-type": onFirst(func(_ *interpreter, v *value) *value {
			if v.seenAs(syntaxNode) {
				return v
			}
			return unknown
		}),
		"equals":      func(in *interpreter, c *call) *value { return in.equals(c.arg(0), c.arg(1)) },
		"starts-with": (*interpreter).startsWithAny,
		"ends-with":   (*interpreter).endsWith,
		"contains":    func(in *interpreter, c *call) *value { return in.contains(c.arg(0), c.arg(1)) },
		"contains-any": func(_ *interpreter, c *call) *value {
			return test(tested(c.arg(0)), 0, absent(func(r rune) bool { return !strings.ContainsRune(c.arg(1).text, r) }))
		},
		"find": func(in *interpreter, c *call) *value {
			if c.arg(0).find(is(externalObject)) != nil && len(c.arg(0).flows) == 0 {
				return nil
			}
			found := *in.contains(c.arg(0), c.arg(1))
			found.marks |= position
			return &found
		},
		"compile": func(in *interpreter, c *call) *value {
			if c.arg(0).find(is(patternObject)) != nil {
				return c.arg(0)
			}
			flags := c.arg(1).text
			if o := c.arg(1).find(is(externalObject)); o != nil && (o.name == "re.M" || o.name == "re.MULTILINE") {
				flags = "m"
			}
			return in.patternValue(c.arg(0).text, flags)
		},
		"assert": onFirst(func(in *interpreter, v *value) *value {
			in.facts = in.facts.union(v.shows(truthy))
			return unknown
		}),
		"assert-match": func(in *interpreter, c *call) *value {
			in.facts = in.facts.union(cmp.Or(matcher(false, false)(in, c), unknown).shows(truthy))
			return unknown
		},
		"search":       matcher(false, false),
		"match":        matcher(true, false),
		"full-match":   matcher(true, true),
		"any":          quantifier(truthy),
		"all":          quantifier(falsy),
		"resolve-host": (*interpreter).resolveHost,
	}
}

func textActions() map[string]action {
	return map[string]action{
		"pass": func(_ *interpreter, c *call) *value {
			v := c.arg(0)
			if c.name == "model_dump" || c.name == "dict" || c.name == "copy" || c.name == "deepcopy" {
				return v
			}
			passed := *v.flat()
			if passed.when = nil; c.name == "lstrip" && strings.Contains(c.arg(1).text, "/") {
				return passed.changed(func(f *flow) { f.safe |= noLeadingSlash })
			}
			return &passed
		},
		"replace":     func(in *interpreter, c *call) *value { return in.replace(c.arg(0), c.arg(1), c.arg(2), false) },
		"replace-all": func(in *interpreter, c *call) *value { return in.replace(c.arg(0), c.arg(1), c.arg(2), true) },
		"substitute": func(in *interpreter, c *call) *value {
			pattern := c.arg(0)
			if text, exact := pattern.exact(); exact {
				pattern = in.patternValue(text, "")
			}
			return in.replace(c.arg(2), pattern, c.arg(1), true)
		},
		"substitute-second": func(in *interpreter, c *call) *value { return in.replace(c.arg(1), c.arg(0), c.arg(2), true) },
		"excerpt":           onFirst((*interpreter).excerpt),
		"split":             (*interpreter).split,
		"split-words":       (*interpreter).splitWords,
		"pieces":            onFirst(func(in *interpreter, v *value) *value { return in.part(v, "parts", plainText) }),
		"join-before":       func(in *interpreter, c *call) *value { return in.joinWith(c.node, c.arg(0), c.arg(1)) },
		"join-after":        func(in *interpreter, c *call) *value { return in.joinWith(c.node, c.arg(1), c.arg(0)) },
		"format":            (*interpreter).formatBraces,
		"printf":            (*interpreter).printf,
		"print-into": func(in *interpreter, c *call) *value {
			return in.appendTo(c.arg(0), in.printf(&call{node: c.node, args: c.args[min(len(c.args), 1):]}))
		},
		"write-text": func(in *interpreter, c *call) *value { return in.appendTo(c.arg(0), c.arg(1)) },
		"read-text":  func(in *interpreter, c *call) *value { return in.joinWith(c.node, c.arg(0), textValue("")) },
		"parse-url": func(in *interpreter, c *call) *value {
			if len(c.args) > 1 && in.file.Language == ir.JavaScript {
				return in.parseURL(c.arg(0), c.arg(1))
			}
			return in.parseURL(c.arg(0), nil)
		},
		"url-on-base": func(in *interpreter, c *call) *value { return in.parseURL(c.arg(1), c.arg(0)) },
		"host-name":   onFirst(func(in *interpreter, v *value) *value { return in.part(v, "host", urlHost) }),
		"quote-shell": onFirst(func(_ *interpreter, v *value) *value { return seen(v.flat(), shellQuoted) }),
		"quote-query": cleaning("quoted", queryQuoted),
		"encode-url": func(in *interpreter, c *call) *value {
			in.checkCarriedQuery(c, "a query in a URL")
			return cleaning("encoded", anyCharacter&^(noDot|noSingleQuote|noParenthesis)|noLeadingSlash)(in, c)
		},
		"literal": onFirst(func(_ *interpreter, v *value) *value { return asLiteral(v) }),
		"decode": onFirst(func(in *interpreter, v *value) *value {
			return in.part(v, "decoded", decoded).changed(func(f *flow) { f.safe = 0 })
		}),
	}
}

func (in *interpreter) printf(c *call) *value {
	return in.format(c.node, c.arg(0), c.args[min(len(c.args), 1):], unknown)
}

func pathActions() map[string]action {
	return map[string]action{
		"working-folder": func(*interpreter, *call) *value { return &value{marks: noConfine} },
		"join-path":      func(in *interpreter, c *call) *value { return in.joinPath(c.node, c.args, false) },
		"join-under":     func(in *interpreter, c *call) *value { return seen(in.joinPath(c.node, c.args, true), normalised) },
		"resolve-path":   func(in *interpreter, c *call) *value { return absolute(in.joinPath(c.node, c.args, false)) },
		"normalise": func(in *interpreter, c *call) *value {
			if strings.HasPrefix(c.name, "norm") || c.name == "Clean" {
				// Nothing climbs above the root.
				if c.arg(0).text == "/"+untrustedHole {
					return in.cleaned(c.arg(0), "rooted", noDotDot)
				}
				return seen(c.arg(0), normalised)
			}
			return absolute(c.arg(0))
		},
		"relative-first":  onFirst(func(_ *interpreter, v *value) *value { return seen(v, relative) }),
		"relative-second": func(_ *interpreter, c *call) *value { return seen(c.arg(1), relative) },
		"common-root":     onFirst(func(_ *interpreter, v *value) *value { return seen(v.flat(), sharedRoot) }),
		"is-within": func(in *interpreter, c *call) *value {
			if in.file.Language == ir.JavaScript {
				return test(c.arg(0), contained, 0)
			}
			return in.within(c.arg(0))
		},
		"require-within": onFirst(func(in *interpreter, v *value) *value {
			in.facts = in.facts.union(in.within(v).shows(truthy))
			return v
		}),
		"is-local":    testing(contained, 0),
		"is-absolute": testing(noLeadingDash, noLeadingSlash),
		"contain":     cleaning("contained", contained),
		"base-name":   onFirst(func(in *interpreter, v *value) *value { return in.cleaned(v, "base", noSlash|noLeadingSlash) }),
	}
}

func absolute(path *value) *value {
	return seen(path, normalised).changed(func(f *flow) { f.safe |= noLeadingDash | knownHost })
}

func controlActions() map[string]action {
	return map[string]action{
		"same":  onFirst(func(_ *interpreter, v *value) *value { return v }),
		"last":  func(_ *interpreter, c *call) *value { return c.arg(max(len(c.args)-1, 0)) },
		"error": func(*interpreter, *call) *value { return &value{truth: truthy} },
		"exit": func(in *interpreter, _ *call) *value {
			in.ended = in.callee != nil
			return unknown
		},
		"require": func(in *interpreter, c *call) *value { return in.importModule(c.arg(0).text) },
		"export-all": func(in *interpreter, c *call) *value {
			in.importAll(c.arg(0))
			return unknown
		},
		"bind":    func(_ *interpreter, c *call) *value { return partial(c.arg(0), c.arg(1), c, 2) },
		"partial": func(_ *interpreter, c *call) *value { return partial(c.arg(0), nil, c, 1) },
		"awaiter": func(in *interpreter, c *call) *value {
			return in.callValue(partial(c.arg(max(len(c.args)-1, 0)), c.arg(0), c, len(c.args)), &call{node: c.node, args: in.longest(c.arg(1))})
		},
		"call-with": func(in *interpreter, c *call) *value {
			if len(c.args) < 2 || c.arg(0).find(is(functionObject)) == nil {
				return nil
			}
			return in.callValue(partial(c.arg(0), c.arg(1), c, 2), &call{node: c.node})
		},
		// As asyncio.to_thread does. A method's receiver, and any executor, come before the function.
		"call-first": func(in *interpreter, c *call) *value {
			first := map[string]int{"run_in_executor": 2, "submit": 1}[c.name]
			if first >= len(c.args) {
				return nil
			}
			return in.callValue(c.args[first], &call{node: c.node, args: c.args[first+1:], keywords: c.keywords})
		},
		"then": func(in *interpreter, c *call) *value {
			return in.callValue(c.arg(1), &call{node: c.node, args: c.args[:1]})
		},
		"promise": (*interpreter).promise,
	}
}

// partial fixes a function's receiver, and the arguments of c from some place on.
func partial(target, self *value, c *call, from int) *value {
	result := &value{}
	for _, o := range target.objects {
		if o.kind == functionObject {
			bound := *o
			if bound.self = cmp.Or(self, o.self); from < len(c.args) || c.keywords != nil {
				bound.pending = &call{args: c.args[min(from, len(c.args)):], keywords: c.keywords}
			}
			o = &bound
		}
		result.objects = append(result.objects, o)
	}
	return result
}

// promise runs an executor, and gives what it resolves.
func (in *interpreter) promise(c *call) *value {
	resolve, from := in.newObject(resolverObject), in.state
	in.callValue(c.arg(0), &call{node: c.node, args: []*value{objectValue(resolve)}})
	if in.state = from; len(resolve.resolved) == 0 {
		return unknown
	}
	return blend(resolve.resolved)
}
