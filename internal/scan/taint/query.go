package taint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/words"
)

// queryLanguage gives the CWE of an injection into text, or "" if it is no query.
func queryLanguage(text string) string {
	if len(text) < 6 {
		return ""
	}
	for _, cwe := range slices.Sorted(maps.Keys(common().queries)) {
		if common().queries[cwe].MatchString(text[:min(len(text), 2000)]) {
			return cwe
		}
	}
	return ""
}

// checkQuery needs a sign that this is a database, since its methods have such common names.
func (in *interpreter) checkQuery(c *call, operands []*value, name string) bool {
	if len(operands) > 1 && in.file.Language == ir.Go {
		if operands = operands[:2]; strings.HasSuffix(c.name, "Context") || c.node.Kids[1].Text == "ctx" {
			operands = operands[1:]
		}
	}
	if len(operands) == 0 {
		return false
	}
	query := operands[0]
	if queryLanguage(query.text) == "" && !in.isDatabaseCall(c, name) {
		return false
	}
	effect := finding.Queries
	first := strings.Fields(strings.ToLower(query.text[:min(len(query.text), 40)]) + " ?")[0]
	if slices.Contains([]string{"insert", "update", "delete", "drop", "alter", "truncate"}, first) {
		effect = finding.Modifies
	}
	in.noteEffect(effect, c.node)
	in.reach(querySink, query, c.node, name)
	return true
}

// isDatabaseCall goes by the names of the receiver and the library.
func (in *interpreter) isDatabaseCall(c *call, name string) bool {
	return in.receiverIs(c, common().Words["databases"]) && !in.isPrepared(c) ||
		strings.Contains(strings.ToLower(name), "sql") || in.rules().calls[rootOf(name)+".*."+c.name] != nil
}

// isPrepared knows a statement's own methods, whose arguments are bound.
func (in *interpreter) isPrepared(c *call) bool {
	holder := c.node.Kids[0].Kids[0]
	return holder.Op == ir.Call && strings.EqualFold(holder.Kids[0].Text, "prepare") || slices.Contains([]string{"stmt", "statement"}, words.Last(holder.Text)) ||
		c.receiver.find(func(o *object) bool { return strings.Contains(strings.ToLower(o.name), "prepare()") }) != nil
}

// queryByName takes a method that is usually a string's or a table's for a database's. Its receiver is c.args[0].
func (in *interpreter) queryByName(c *call) *value {
	for _, arg := range c.all()[min(len(c.args), 1):] {
		if c.name == "exec" && in.checkQuery(c, []*value{arg}, c.name) {
			return steeredAny
		}
	}
	return nil
}

// checkUnknown finds what an unknown function is given that can only be a query, or git's arguments.
func (in *interpreter) checkUnknown(c *call, name string) {
	if !c.isTainted() {
		return
	}
	if in.isGitMethod(c) {
		in.checkProgram(c, append([]*value{textValue("git"), textValue(c.name)}, c.args...), "git "+c.name)
	}
	in.checkFilter(c, name)
	if slices.ContainsFunc(words.Split(c.name), func(w string) bool {
		return slices.Contains(strings.Fields("query execute exec sql search get each select request find"), w)
	}) {
		in.checkCarriedQuery(c, cmp.Or(name, c.name))
	}
}

// isGitMethod knows GitPython's repo.git.COMMAND(...).
func (in *interpreter) isGitMethod(c *call) bool {
	if in.file.Language != ir.Python || c.receiver == nil || len(c.node.Kids) == 0 {
		return false
	}
	callee := c.node.Kids[0]
	return callee.Op == ir.Field && callee.Kids[0].Op == ir.Field && callee.Kids[0].Text == "git"
}

// checkFilter finds a caller's object merged into a document store's filter, where it can bring operators.
func (in *interpreter) checkFilter(c *call, name string) {
	filter := c.arg(0).find(is(recordObject))
	if filter == nil || !strings.Contains(rootOf(name), "mongo") && rootOf(name) != "motor" || strings.HasPrefix(c.name, "insert") {
		return
	}
	merged := joinFlows(c.arg(0).flows, cmp.Or(filter.fields[anyKey], unknown).flows)
	in.reach(filterSink, &value{flows: merged}, c.node, c.name)
}

func (in *interpreter) checkCarriedQuery(c *call, name string) {
	var visit func(*value, int)
	visit = func(v *value, depth int) {
		if len(v.flows) > 0 && queryLanguage(v.text) != "" {
			in.reach(querySink, v, c.node, name)
		}
		if o := v.find(is(recordObject)); o != nil && o.tainted && depth < 2 {
			for _, member := range o.members() {
				visit(member, depth+1)
			}
		}
	}
	for _, arg := range c.all() {
		visit(arg, 0)
	}
}
