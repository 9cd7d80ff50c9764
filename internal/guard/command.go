package guard

import (
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// Bounds on the search for commands in one call. Past the first, the call is refused.
const (
	maxCommands     = 1000
	maxCommandDepth = 6
)

const ruleShellLimit = "shell.limit"

// A command is what the shell inspector made of one argument.
type command struct {
	shell.Report
	path   string
	source strictjson.Value
}

// The last word of an argument's name says how a tool will run it.
var (
	commandKeys = words.NewSet(`command commands cmd cmdline commandline argv`)
	// These mean a command only to a tool that is known to run things.
	inputKeys  = words.NewSet(`script shell line input stdin keys text program executable`)
	codeKeys   = words.NewSet(`code source script expression`)
	argsKeys   = words.NewSet(`args arguments params parameters flags`)
	remarkKeys = words.NewSet(`description explanation reason note title name id language`)
	shellNames = words.NewSet(`bash sh zsh shell powershell pwsh terminal`)
)

func (in *inspection) findCommands() {
	executes := in.manifest.Has(policy.Execution)
	if in.event.Kind != ToolCall || !executes && in.manifest.Known {
		return
	}
	in.commandsIn(in.event.Arguments, "arguments", executes, 0)
	if executes && len(in.commands) == 0 {
		// Whatever the tool calls it, one of these is what it runs.
		for name, value := range in.event.Arguments.Members() {
			if !remarkKeys[words.Last(name)] {
				in.readCommand(value, nil, "arguments."+name, false)
			}
		}
	}
	in.outward = in.outward || slices.ContainsFunc(in.commands, func(c command) bool { return c.Outward })
}

func (in *inspection) commandsIn(v strictjson.Value, path string, executes bool, depth int) {
	if depth > maxCommandDepth {
		return
	}
	i := 0
	for element := range v.Elements() {
		if element.Kind() >= strictjson.Array && len(element) > len(`{"cmd":""}`) {
			in.commandsIn(element, fmt.Sprintf("%s[%d]", path, i), executes, depth+1)
		}
		i++
	}
	var args strictjson.Value
	var programs []strictjson.Member
	for name, value := range v.Members() {
		role := words.Last(name)
		if executes && codeKeys[role] && value.Kind() == strictjson.String {
			in.addCommand(func() shell.Report { return shell.Code(value.Text()) }, path+"."+name, value)
		}
		switch {
		case commandKeys[role], executes && (inputKeys[role] || codeKeys[role] && in.runsShell()):
			programs = append(programs, strictjson.Member{Name: name, Value: value})
		case argsKeys[role] && value.Kind() != strictjson.Object:
			args = value
		}
		if value.Kind() >= strictjson.Array && len(name) < 256 {
			in.commandsIn(value, path+"."+name, executes, depth+1)
		}
	}
	for i, p := range programs {
		// Only the first few are tried with the arguments, which may be long.
		if i == 4 {
			args = nil
		}
		in.readCommand(p.Value, args, path+"."+p.Name, strings.HasSuffix(p.Name, "s"))
	}
}

// runsShell reports whether the "code" of this call is for a shell.
func (in *inspection) runsShell() bool {
	if in.isShell == nil {
		in.isShell = new(shellNames.Any(words.Split(in.event.Tool)) || shellNames[strings.ToLower(in.event.Arguments.Get("language").Head(16))])
	}
	return *in.isShell
}

// readCommand takes a line, a line with separate arguments, a list of lines, or a program's argv.
func (in *inspection) readCommand(v, args strictjson.Value, path string, plural bool) {
	line := func(v strictjson.Value) {
		in.addCommand(func() shell.Report { return shell.Command(v.Text()) }, path, v)
	}
	switch list := texts(v); {
	case v.Kind() == strictjson.String && args.IsSet():
		in.addCommand(func() shell.Report { return withArguments(v.Text(), args) }, path, in.event.Arguments)
	case v.Kind() == strictjson.String:
		line(v)
	case len(list) == 0:
	case plural || strings.ContainsAny(list[0], " \t\n"):
		for element := range v.Elements() {
			if element.Kind() == strictjson.String {
				line(element)
			}
		}
	default:
		in.addCommand(func() shell.Report { return shell.Argv(list) }, path, v)
	}
}

// withArguments analyses a command whose arguments come separately. Some tools
// pass them as they are, and some join them into a line for a shell, which
// matters only if one of them is by itself an operator.
func withArguments(program string, args strictjson.Value) shell.Report {
	list := texts(args)
	isOperator := func(arg string) bool {
		return arg != "" && strings.Trim(arg, "|&;<>12") == "" && strings.ContainsAny(arg, "|&;<>")
	}
	if args.Kind() == strictjson.Array && !strings.ContainsAny(program, " \t\n") && !slices.ContainsFunc(list, isOperator) {
		return shell.Argv(append([]string{program}, list...))
	}
	for i, arg := range list {
		if !isOperator(arg) {
			list[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return shell.Command(program + " " + strings.Join(list, " ") + args.Text())
}

func texts(array strictjson.Value) []string {
	var all []string
	for element := range array.Elements() {
		switch element.Kind() {
		case strictjson.String:
			all = append(all, element.Text())
		case strictjson.Number:
			all = append(all, string(element))
		}
	}
	return all
}

func (in *inspection) addCommand(analyse func() shell.Report, path string, source strictjson.Value) {
	// A command that ran into a limit was costly, and has already settled the call.
	n := len(in.commands)
	if n > maxCommands || n > 0 && slices.ContainsFunc(in.commands[n-1].Findings, func(f shell.Finding) bool { return f.Rule == ruleShellLimit }) {
		return
	}
	in.commands = append(in.commands, command{analyse(), path, source})
}

func (in *inspection) judgeCommands() {
	if len(in.commands) > maxCommands {
		finding := inspect.Finding{Class: inspect.Shell, Rule: ruleShellLimit, Score: 1}
		in.sound(alarm{Finding: finding, path: fixed("arguments"), verdict: Deny, what: fmt.Sprintf("are past the limit of %d commands", maxCommands), fix: "split the call"})
	}
	for _, c := range in.commands {
		for _, f := range c.Findings {
			a := alarm{Finding: f.Finding, path: fixed(c.path), verdict: Warn, what: "holds a dangerous command: " + f.Reason}
			if f.Severe {
				a.verdict = Deny
			}
			in.sound(a)
		}
	}
}
