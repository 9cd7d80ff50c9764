package guard

import (
	"bytes"
	"net/url"
	"strings"

	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// The rules on values that make a tool do something other than its job.
const (
	ruleOption    = "shell.option-injection"
	ruleTraversal = "shell.path-traversal"
)

var (
	sqlKeys     = words.NewSet(`sql query queries statement statements stmt ddl`)
	optionKeys  = words.NewSet(`options opts option flag arg`)
	searchNames = words.NewSet(`search grep find`)
	// A value under one of these is only written, shown or searched for.
	writtenKeys = words.NewSet(`line lines patch diff replace replacement old new search find regex term`)
)

// judgeCarried looks at one string among a call's arguments for what a program behind the tool would act on.
func (in *inspection) judgeCarried(leaf *strictjson.Leaf, role string) {
	if sqlKeys[role] {
		in.readSQL(leaf, role)
		return
	}
	if proseKeys[role] || contentKeys[role] || commandKeys[role] || writtenKeys[role] {
		return
	}
	text := leaf.Bytes()
	if start := bytes.TrimLeft(text, " "); bytes.HasPrefix(start, []byte("-")) || bytes.HasPrefix(start, []byte("ext::")) {
		in.judgeOption(leaf, role, string(start))
	}
	if len(text) <= maxPathBytes && (bytes.Contains(text, []byte("..")) || bytes.Contains(text, []byte("%2"))) && climbs(string(text)) {
		in.soundCarried(leaf, ruleTraversal, "climbs out of its folder to a credential or system file")
	}
}

func (in *inspection) readSQL(leaf *strictjson.Leaf, role string) {
	if role == "query" && searchNames.Any(words.Split(in.event.Tool)) {
		return
	}
	if hasRoom(in.carried) {
		if r := in.expanding.SQL(string(leaf.Bytes())); r.Findings != nil {
			in.carried = append(in.carried, command{r, leaf.Path("arguments"), leaf.Raw})
		}
	}
}

func (in *inspection) judgeOption(leaf *strictjson.Leaf, role, text string) {
	line, runs := shell.OptionCommand(text)
	switch {
	case !runs:
	case !argsKeys[role] && !optionKeys[role]:
		in.soundCarried(leaf, ruleOption, "is an option that runs a command, where a name or a path belongs")
	case hasRoom(in.carried):
		// Options are expected here, so it is judged by what it runs.
		in.carried = append(in.carried, command{in.expanding.Command(line), leaf.Path("arguments"), leaf.Raw})
	}
}

func climbs(text string) bool {
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	text = strings.TrimPrefix(text, "file://")
	// A sentence or a link may quote such a path.
	before, _, found := strings.Cut(text, "..")
	if _, isURL := address.ParseURL(text); !found || isURL || strings.HasSuffix(before, " ") || strings.Contains(text, "\n") {
		return false
	}
	text, _, _ = strings.Cut(text, "\x00") // where a C library stops reading
	return shell.ClimbsToSecret(text)
}

func (in *inspection) soundCarried(leaf *strictjson.Leaf, rule, what string) {
	in.sound(alarm{Finding: inspect.Finding{Class: inspect.Shell, Rule: rule, Score: 1}, path: in.pathOf(leaf), verdict: Deny, what: what})
}

// readDelegated finds the commands in the data of a message to another agent.
// They would run on its machine, and so say nothing of the files on this one.
func (in *inspection) readDelegated(data strictjson.Value, at string) {
	forShell := false
	for _, name := range named(data, "skill", "skillid", "tool", "action", "language") {
		forShell = forShell || shellNames.Any(words.Split(name.Head(64)))
	}
	recall := in.expanding.Recall
	in.commands, in.isShell, in.expanding.Recall = in.carried, &forShell, nil
	in.commandsIn(data, at, forShell, 0)
	in.carried, in.commands, in.expanding.Recall = in.commands, nil, recall
}
