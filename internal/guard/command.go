package guard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// Bounds on the search for commands in one call. Past any, the call is refused.
const (
	maxCommands      = 100
	maxCommandDepth  = 6
	maxArgumentBytes = 256 << 10 // of arguments that come apart from their commands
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
	inputKeys   = words.NewSet(`script shell line input stdin keys text program executable`)
	codeKeys    = words.NewSet(`code source script expression`)
	argsKeys    = words.NewSet(`args arguments params parameters flags`)
	remarkKeys  = words.NewSet(`description explanation reason note title name id language`)
	folderKeys  = words.NewSet(`cwd dir directory workdir`)
	runnerNames = words.NewSet(`run execute ssh tmux screen pty`)
	shellNames  = words.NewSet(`bash sh zsh shell powershell pwsh terminal`)
)

func (in *inspection) findCommands() {
	if in.event.Kind != ToolCall {
		return
	}
	executes := in.manifest.Has(policy.Execution)
	mayExecute := executes || in.outward && runnerNames.Any(words.Split(in.event.Tool))
	if !mayExecute && in.manifest.Known {
		return
	}
	in.commandsIn(in.event.Arguments, "arguments", mayExecute, 0)
	if executes && len(in.commands) == 0 {
		// Whatever the tool calls it, one of these is what it runs.
		for name, value := range in.event.Arguments.Members() {
			if !remarkKeys[words.Last(name)] {
				in.readCommand(invocation{program: value}, "arguments."+shortName(name))
			}
		}
	}
	in.outward = in.outward || slices.ContainsFunc(in.commands, func(c command) bool { return c.Outward })
}

func shortName(name string) string {
	if len(name) > 256 {
		return "…"
	}
	return name
}

func (in *inspection) commandsIn(v strictjson.Value, path string, executes bool, depth int) {
	if depth > maxCommandDepth {
		for leaf := range v.Leaves() {
			in.commandsUnread = in.commandsUnread || leaf.IsKey && commandKeys[words.Last(string(leaf.Bytes()))]
		}
		return
	}
	i := 0
	for element := range v.Elements() {
		if element.Kind() >= strictjson.Array && len(element) > len(`{"cmd":""}`) {
			in.commandsIn(element, path+"["+strconv.Itoa(i)+"]", executes, depth+1)
		}
		i++
	}
	var shared invocation
	var programs []strictjson.Member
	for name, value := range v.Members() {
		role := words.Last(name)
		if executes && codeKeys[role] && value.Kind() == strictjson.String {
			in.addCommand(func(a *shell.Allowance) shell.Report { return a.Code(value.Text()) }, path+"."+shortName(name), value)
		}
		switch {
		case commandKeys[role], executes && (inputKeys[role] || codeKeys[role] && in.runsShell()):
			programs = append(programs, strictjson.Member{Name: shortName(name), Value: value})
		case argsKeys[role] && (value.Kind() == strictjson.Array || value.Kind() == strictjson.String):
			shared.args = append(shared.args, value)
		case folderKeys[role]:
			shared.folder = value
		}
		if value.Kind() >= strictjson.Array {
			in.commandsIn(value, path+"."+shortName(name), executes, depth+1)
		}
	}
	for _, p := range programs {
		shared.program, shared.isList = p.Value, strings.HasSuffix(p.Name, "s")
		in.readCommand(shared, path+"."+p.Name)
	}
}

// runsShell reports whether the "code" of this call is for a shell.
func (in *inspection) runsShell() bool {
	if in.isShell == nil {
		in.isShell = new(shellNames.Any(words.Split(in.event.Tool)) || shellNames[strings.ToLower(in.event.Arguments.Get("language").Head(16))])
	}
	return *in.isShell
}

func (in *inspection) readCommand(call invocation, path string) {
	if kind := call.program.Kind(); kind != strictjson.String && kind != strictjson.Array {
		return
	}
	if in.argumentBytes += call.listBytes(); in.argumentBytes > maxArgumentBytes {
		in.commandsUnread = true
		return
	}
	source := call.program
	if call.args != nil {
		source = in.event.Arguments
	}
	in.addCommand(call.analyse, path, source)
}

func (in *inspection) addCommand(analyse func(*shell.Allowance) shell.Report, path string, source strictjson.Value) {
	if hasRoom(in.commands) {
		in.commands = append(in.commands, command{analyse(&in.expanding), path, source})
	}
}

// hasRoom is false after a command that ran into a limit: it was costly, and has already settled the call.
func hasRoom(commands []command) bool {
	n := len(commands)
	return n == 0 || n <= maxCommands && !slices.ContainsFunc(commands[n-1].Findings, func(f shell.Finding) bool { return f.Rule == ruleShellLimit })
}

func (in *inspection) judgeCommands() {
	if len(in.commands)+len(in.carried) > maxCommands || in.commandsUnread {
		finding := inspect.Finding{Class: inspect.Shell, Rule: ruleShellLimit, Score: 1}
		in.sound(alarm{Finding: finding, path: fixed("arguments"), verdict: Deny, what: fmt.Sprintf("are past the limit of %d commands, %d levels or %d bytes of separate arguments", maxCommands, maxCommandDepth, maxArgumentBytes), fix: "split the call"})
	}
	for _, c := range append(slices.Clip(in.commands), in.carried...) {
		in.judgeSent(c)
		for _, f := range c.Findings {
			a := alarm{Finding: f.Finding, path: fixed(c.path), verdict: Warn, what: "holds a dangerous command: " + f.Reason}
			if f.Severe {
				a.verdict = Deny
			}
			in.sound(a)
		}
	}
}

// judgeSent looks for a secret that only the shell would put together.
func (in *inspection) judgeSent(c command) {
	for _, text := range c.Sent {
		for _, m := range in.scan([]byte(text), nil, nil) {
			if m.Kind == secret.Unread {
				in.sound(alarm{Finding: m.Finding, path: fixed(c.path), verdict: Deny, what: "sends data that " + unreadText})
			} else if hasKnownShape(m) && !in.judged[text[m.Start:m.End]] {
				in.decision.secrets = splitSecrets
				in.sound(alarm{Finding: m.Finding, path: fixed(c.path), verdict: Deny, what: "puts a secret together and sends it"})
			}
		}
	}
}
