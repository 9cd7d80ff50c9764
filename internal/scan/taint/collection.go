package taint

import (
	"cmp"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

func collectionActions() map[string]action {
	return map[string]action{
		"container": func(in *interpreter, c *call) *value {
			if len(c.node.Kids) > 1 && c.node.Kids[1].Op == ir.Index && c.node.Kids[1].Kids[0].Text == "map" {
				return objectValue(in.newObject(recordObject))
			}
			return in.newList()
		},
		"new-set": onFirst(func(in *interpreter, v *value) *value { return in.newList(in.longest(v)...) }),
		"record":  func(_ *interpreter, c *call) *value { return cmp.Or(c.keywords, c.arg(0)) },
		"append": func(in *interpreter, c *call) *value {
			if c.arg(0).find(is(listObject)) == nil && len(c.arg(0).flows) == 0 {
				return nil
			}
			return in.appendTo(c.arg(0), c.args[1:]...)
		},
		"extend": func(in *interpreter, c *call) *value {
			for _, more := range c.all()[min(len(c.args), 1):] {
				in.appendTo(c.arg(0), in.elements(more)...)
				if o := c.arg(0).find(func(o *object) bool { return o.kind == recordObject || o.kind == instanceObject }); o != nil {
					in.copyInto(o, more)
					in.store(o, anyKey, &value{flows: more.flows})
				}
			}
			return c.arg(0)
		},
		"concat": (*interpreter).concatLists,
		"get":    (*interpreter).get,
		"set": func(in *interpreter, c *call) *value {
			key, exact := c.arg(1).exact()
			if !exact {
				key = anyKey
			}
			if o := c.arg(0).find(is(recordObject)); o != nil {
				in.store(o, key, c.arg(2))
			}
			return unknown
		},
		"map": func(in *interpreter, c *call) *value {
			o := in.newObject(recordObject)
			for _, entry := range in.elements(c.arg(0)) {
				if pair := entry.find(is(listObject)); pair != nil && len(pair.items) == 2 {
					o.put(cmp.Or(pair.items[0].text, anyKey), pair.items[1])
				}
			}
			return objectValue(o)
		},
		"get-attribute": func(in *interpreter, c *call) *value {
			if name, exact := c.arg(1).exact(); exact {
				return in.field(c.arg(0), name)
			}
			if o := c.arg(0).find(func(o *object) bool { return o.kind == instanceObject || o.kind == moduleObject }); o != nil && isToolName(c.arg(1)) {
				return in.handlersIn(c.arg(0), o, c.arg(1))
			}
			return unknown
		},
		"zip": func(in *interpreter, c *call) *value {
			var row []*value
			for _, list := range c.args {
				row = append(row, in.index(list, unknown))
			}
			return in.newList(in.newList(row...))
		},
		"values":  column(1),
		"keys":    column(0),
		"entries": onFirst(func(in *interpreter, v *value) *value { return in.newList(in.entriesOf(v)...) }),
		"each":    func(in *interpreter, c *call) *value { return in.newList(in.mapped(c.node, c.arg(0), c.arg(1))...) },
		"each-first": func(in *interpreter, c *call) *value {
			if c.name == "filter" {
				return c.arg(1)
			}
			return in.newList(in.mapped(c.node, c.arg(1), c.arg(0))...)
		},
		"filter": func(in *interpreter, c *call) *value { return in.newList(in.kept(c)...) },
		"pick": func(in *interpreter, c *call) *value {
			if c.arg(1).find(is(functionObject)) == nil {
				return nil
			}
			found := *join(unknown, in.anyMember(in.newList(in.kept(c)...).objects[0], false))
			check := quantifier(truthy)(in, c)
			found.when, found.marks, found.truth = check.when, check.marks, either
			return &found
		},
	}
}

func column(i int) action {
	return onFirst(func(in *interpreter, v *value) *value {
		entries := in.entriesOf(v)
		for n, entry := range entries {
			entries[n] = entry.objects[0].items[i]
		}
		return in.newList(entries...)
	})
}

func (in *interpreter) appendTo(list *value, items ...*value) *value {
	for _, o := range list.objects {
		if o.kind == listObject {
			in.appended = append(in.appended, o)
			for _, item := range items {
				in.store(o, "", item)
			}
		}
	}
	return unknown
}

// concatLists is Go's append and JavaScript's concat.
func (in *interpreter) concatLists(c *call) *value {
	if c.arg(0).text != "" && len(c.arg(0).objects) == 0 {
		return in.concat(c.node, c.args)
	}
	var items []*value
	for i, arg := range c.args {
		if list := arg.find(is(listObject)); list != nil {
			items = append(items, in.longest(arg)...)
		} else if i > 0 || len(arg.flows) > 0 {
			items = append(items, arg)
		}
	}
	return in.newList(items[:min(len(items), maxItems)]...)
}

// longest lays the lists that v may be over one another, as a list is that branches have added to.
func (in *interpreter) longest(v *value) (items []*value) {
	if len(v.objects) == 1 && len(v.flows) == 0 {
		return slices.Clip(v.objects[0].items)
	}
	seen := map[*value]bool{}
	for _, o := range v.objects {
		in.steps += len(o.items) / 2
		for _, item := range o.items {
			if !seen[item] {
				items = append(items, item)
			}
		}
		for _, item := range o.items {
			seen[item] = true
		}
	}
	if len(v.flows) > 0 {
		items = append(items, &value{flows: v.flows})
	}
	return items
}

// get reads a table or a request. On anything else it may be an HTTP client's or a database's.
func (in *interpreter) get(c *call) *value {
	table := c.arg(0)
	if len(table.flows) == 0 && table.find(func(o *object) bool { return o.kind == recordObject || o.kind == listObject }) == nil {
		switch {
		case !c.isTainted():
			return unknown
		case strings.Contains(c.arg(1).text, " "):
			return in.queryByName(c)
		case in.receiverIs(c, "client session http") && isURL(c.arg(1)):
			in.checkSink(&sink{Kind: urlSink, At: "0 url"}, &call{node: c.node, args: c.args[1:], keywords: c.keywords}, c.name)
			return steeredAny
		case len(in.byName[c.name]) > 0:
			return nil
		}
		return test(c.arg(1), harmless, 0)
	}
	found := in.index(table, c.arg(1))
	if len(c.args) > 2 {
		return join(found, c.arg(2))
	}
	return found
}

// mapped calls a function on each element of a list.
func (in *interpreter) mapped(n *ir.Node, list, function *value) (results []*value) {
	items := in.elements(list)
	if f := function.find(is(functionObject)); f != nil {
		items = in.fewer(items, f.function.Body)
	}
	for _, item := range items {
		results = append(results, in.callValue(function, &call{node: n, args: []*value{item}}))
		in.ended = false
	}
	return results
}

// kept gives the elements of a list, knowing what a filter showed about each.
func (in *interpreter) kept(c *call) []*value {
	items := in.elements(c.arg(0))
	for i, item := range items {
		if item.isTainted() {
			items[i] = item.under(in.callValue(c.arg(1), &call{node: c.node, args: []*value{item}}).shows(truthy))
		}
	}
	return items
}
