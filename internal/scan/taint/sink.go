package taint

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/words"
)

// checkSink reports whether the call is the sink that its name suggests.
func (in *interpreter) checkSink(s *sink, c *call, name string) bool {
	if s.Receivers != "" && (!in.receiverIs(c, s.Receivers) || s.Kind == urlSink && c.arg(0).isTainted() && !isURL(c.arg(0))) || in.isSafeVariant(s, c) {
		return false
	}
	kind, operands := s.Kind, in.operands(s, c)
	effect := map[sinkKind]finding.Effect{
		shellSink: finding.Runs, programSink: finding.Runs, launchSink: finding.Runs, codeSink: finding.Evaluates,
		readSink: finding.ReadsFiles, writeSink: finding.WritesFiles, urlSink: finding.Fetches,
	}[kind]
	switch kind {
	case programSink:
		if s.Program != "" {
			operands = append([]*value{textValue(s.Program), textValue(c.name)}, operands...)
		}
		in.checkProgram(c, operands, name)
		operands = nil
	case querySink:
		return in.checkQuery(c, operands, name)
	case openSink:
		mode := cmp.Or(c.keyword("mode"), c.arg(1))
		if s.At == "self" {
			mode = cmp.Or(c.keyword("mode"), c.arg(0))
		}
		if kind, effect = readSink, finding.ReadsFiles; len(mode.text) < 5 && strings.ContainsAny(mode.text, "wax+") {
			kind, effect = writeSink, finding.WritesFiles
		}
	case urlSink:
		in.checkRequest(c, name)
	}
	if s.At == "path" && len(operands) == 0 || s.At == "self" && c.receiver.find(is(externalObject)) != nil && !c.receiver.isTainted() && c.name == "open" {
		return false
	}
	in.noteEffect(effect, c.node)
	in.noteEffect(s.Effect, c.node)
	for _, v := range operands {
		in.reach(kind, v, c.node, name)
	}
	return true
}

func (in *interpreter) noteEffect(effect finding.Effect, n *ir.Node) {
	if effect != "" {
		in.noteEffects(effects{effect: in.step(n, "")})
	}
}

func (in *interpreter) operands(s *sink, c *call) (operands []*value) {
	last := 0
	for place := range strings.FieldsSeq(s.At) {
		n, err := strconv.Atoi(place)
		switch {
		case err == nil:
			if last = n; n < len(c.args) && c.args[n].find(is(recordObject)) == nil {
				operands = append(operands, c.args[n])
			}
		case place == "rest":
			operands = append(operands, c.args[min(last+1, len(c.args)):]...)
		case place == "self" && c.receiver != nil:
			operands = append(operands, c.receiver)
		case c.option(place) != nil:
			operands = append(operands, c.option(place))
		}
	}
	return operands
}

func (in *interpreter) isSafeVariant(s *sink, c *call) bool {
	if only := c.keyword("weights_only"); only != nil {
		return only.truth == truthy
	}
	variant := cmp.Or(c.keyword(s.Unless), c.arg(1))
	if s.Unless == "self" {
		variant = cmp.Or(c.receiver, unknown)
	}
	return s.Unless != "" && variant.find(func(o *object) bool {
		return slices.ContainsFunc(in.lineage(o), func(base *object) bool { return base.kind == externalObject && hasWord("tame", base.name) })
	}) != nil
}

// receiverIs reports whether the receiver's name, or its library's, has one of some words.
func (in *interpreter) receiverIs(c *call, list string) bool {
	if c.receiver == nil {
		return false
	}
	holder := c.node.Kids[0].Kids[0]
	for holder.Op == ir.Call {
		holder = holder.Kids[0]
	}
	name := holder.Text
	if o := c.receiver.find(is(externalObject)); o != nil {
		name += " " + o.name
	}
	wanted := strings.Fields(list)
	return slices.ContainsFunc(words.Split(name), func(word string) bool { return slices.Contains(wanted, strings.TrimRight(word, "0123456789")) })
}

// isURL is for clients known only by name, whose methods may as well take an id.
func isURL(v *value) bool {
	return strings.Contains(v.text, "://") || slices.ContainsFunc(v.flows, func(f flow) bool { return hasWord("addresses", f.origin.name) })
}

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
	if queryLanguage(query.text) == "" && (!in.receiverIs(c, common().Words["databases"]) || in.isPrepared(c)) && !strings.Contains(strings.ToLower(name), "sql") && in.rules().calls[rootOf(name)+".*."+c.name] == nil {
		return false
	}
	effect := finding.Queries
	if first := strings.Fields(strings.ToLower(query.text[:min(len(query.text), 40)]) + " ?")[0]; slices.Contains([]string{"insert", "update", "delete", "drop", "alter", "truncate"}, first) {
		effect = finding.Modifies
	}
	in.noteEffect(effect, c.node)
	in.reach(querySink, query, c.node, name)
	return true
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
	if callee := c.node.Kids; in.file.Language == ir.Python && c.receiver != nil && len(callee) > 0 && callee[0].Op == ir.Field && callee[0].Kids[0].Op == ir.Field && callee[0].Kids[0].Text == "git" {
		in.checkProgram(c, append([]*value{textValue("git"), textValue(c.name)}, c.args...), "git "+c.name)
	}
	in.checkFilter(c, name)
	if slices.ContainsFunc(words.Split(c.name), func(w string) bool {
		return slices.Contains(strings.Fields("query execute exec sql search get each select request find"), w)
	}) {
		in.checkCarriedQuery(c, cmp.Or(name, c.name))
	}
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

func (in *interpreter) checkRequest(c *call, name string) {
	for _, v := range append(slices.Clip(c.args), cmp.Or(c.option("method"), unknown)) {
		method := v.text
		if o := v.find(is(externalObject)); o != nil {
			method = strings.TrimPrefix(o.name, "http.Method")
		}
		if slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE"}, strings.ToUpper(method[:min(len(method), 7)])) {
			in.noteEffect(finding.Sends, c.node)
		}
	}
	in.checkCarriedQuery(c, name)
}

// checkProgram judges an argument list, word by word.
func (in *interpreter) checkProgram(c *call, operands []*value, name string) {
	var argv []*value
	for _, v := range operands {
		if v.find(is(listObject)) != nil {
			argv = append(argv, in.longest(v)...)
		} else if v.find(func(o *object) bool { return o.kind == recordObject || o.kind == functionObject }) == nil {
			argv = append(argv, v)
		}
	}
	if len(argv) == 0 {
		return
	}
	if shell := c.option("shell"); shell != nil && (shell.truth == truthy || shell.text != "") {
		in.reach(shellSink, in.joinWith(c.node, in.newList(argv...), textValue(" ")), c.node, name)
		return
	}
	in.reach(programSink, argv[0], c.node, name)
	program := strings.TrimSuffix(path.Base(argv[0].text), ".exe")
	switches, hasRiskyOptions := common().Programs[program]
	options, remote := true, false
	for i, word := range argv[1:] {
		before, _ := argv[i].exact()
		switch {
		case word.text == "--" || word.text == "--end-of-options":
			options = false
		case runsNext(program, before, argv[:i+1]):
			in.reach(shellSink, word, c.node, name)
		case slices.Contains(strings.Fields(common().Interpreters[program]), before):
			in.reach(codeSink, word, c.node, program+" "+before)
		case opensNext(program, argv[:i+1]):
			in.reach(launchSink, word, c.node, cmp.Or(strings.Trim(program, holes+"."), name))
			if remote {
				in.reach(shellSink, seen(word, embedded), c.node, program)
			}
		case remote:
			in.reach(shellSink, seen(word, embedded), c.node, program)
		case !options || takesValue(before, switches):
		case hasRiskyOptions:
			in.reach(optionSink, word, c.node, program)
		default:
			in.reach(optionSink, seen(word.flat(), mildOption), c.node, cmp.Or(visible(strings.Trim(program, ".")), name))
		}
		// These hand the rest of their arguments to a shell elsewhere.
		remote = remote || program == "adb" && word.text == "shell" || program == "ssh" && !strings.HasPrefix(word.text, "-") && !takesValue(before, switches)
	}
}

// runsNext reports whether the word after flag is a shell's script, even inside a container's command.
func runsNext(program, flag string, earlier []*value) bool {
	if !slices.Contains([]string{"-c", "-lc", "-ec", "-ic", "/c", "-command"}, strings.ToLower(flag)) {
		return false
	}
	shells := strings.Fields(common().Shells)
	return strings.Trim(program, holes+".") == "" && len(earlier) == 2 ||
		slices.ContainsFunc(earlier, func(v *value) bool { return slices.Contains(shells, strings.TrimSuffix(path.Base(v.text), ".exe")) })
}

// opensNext reports whether the next word goes to whichever application handles its scheme.
func opensNext(program string, earlier []*value) bool {
	launchers := strings.Fields(common().Launchers)
	return slices.Contains(launchers, program) || slices.ContainsFunc(earlier, func(v *value) bool {
		return slices.Contains(launchers, program+"/"+v.text) || slices.Contains(launchers, "*/"+v.text)
	})
}

func takesValue(flag, switches string) bool {
	isCount := strings.Trim(flag, "-0123456789") == ""
	return strings.HasPrefix(flag, "-") && !isCount && !strings.Contains(flag, "=") && !strings.HasPrefix(flag, "--no-") && !slices.Contains(strings.Fields(switches), flag)
}

// isSafe reports whether what is known of a flow is enough for a kind of sink.
func isSafe(kind sinkKind, f flow, known fact) bool {
	inQuotes := map[byte]fact{'\'': noSingleQuote, '"': noDoubleQuote, '`': noBacktick}[f.quote]
	switch kind {
	case shellSink:
		switch {
		case f.quote == '\'':
			return known.has(noSingleQuote) && f.view&shellQuoted == 0 || known.has(noSingleQuote|noSemicolon)
		case f.quote == '"':
			return known.has(noDoubleQuote|noBacktick) && known&(noDollar|noParenthesis) != 0
		}
		return f.view&shellQuoted != 0 || known.has(noSemicolon|noPipe|noAmpersand|noBacktick|noNewline) && known&(noDollar|noParenthesis) != 0
	case programSink:
		return known.has(knownProgram) || known.has(contained) || f.view&based != 0 && known.has(noSlash)
	case optionSink:
		return known.has(noLeadingDash)
	case codeSink:
		return f.view&literal != 0 && f.quote == 0 || f.quote != 0 && known.has(inQuotes) || known.has(noSingleQuote|noDoubleQuote|noParenthesis) ||
			known.has(noSingleQuote|noDoubleQuote|noBacktick|noBrace|noColon|noSemicolon)
	case templateSink:
		return known.has(noBrace)
	case readSink, writeSink:
		return known.has(contained) || known.has(noSlash) || known&(noDotDot|noDot) != 0 && known.has(noLeadingSlash)
	case urlSink:
		return known.has(knownHost) || known.has(noSlash|noColon) && (f.view&embedded != 0 || known.has(noDot))
	case launchSink:
		return known&(knownScheme|noColon|contained) != 0 || f.view&normalised != 0
	case querySink:
		return known.has(queryQuoted) || f.view&literal != 0 && f.quote == 0 || f.quote != 0 && known.has(inQuotes) ||
			f.quote == 0 && known.has(noSingleQuote|noSemicolon|noParenthesis)
	}
	return known == harmless
}
