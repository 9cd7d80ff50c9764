package guard

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/strictjson"
)

// An invocation is a command in any of the forms that tools take one.
type invocation struct {
	program strictjson.Value // a line, an argv or a list of lines
	isList  bool
	args    []strictjson.Value // each a list, or the rest of a line
	folder  strictjson.Value
}

// listBytes is the size of all but a plain line, whose size the shell inspector limits.
func (v invocation) listBytes() int {
	size := len(v.folder)
	if v.program.Kind() == strictjson.Array {
		size += len(v.program)
	}
	for _, args := range v.args {
		size += len(args)
	}
	return size
}

// analyse writes the invocation out as a script. Some tools pass a list as it
// is and some join it for a shell, so an operator or a whole line in one counts as such.
func (v invocation) analyse(a *shell.Allowance) shell.Report {
	argv := texts(v.program)
	isArgv := len(argv) > 0 && !v.isList && !strings.ContainsAny(argv[0], " \t\n")
	if isArgv && v.args == nil && v.folder == nil && !slices.ContainsFunc(argv, isOperator) {
		return a.Argv(argv)
	}
	script := v.program.Text()
	switch {
	case isArgv:
		script = quoteAll(argv)
	case len(argv) > 0 && !v.isList:
		script = argv[0] + " " + quoteAll(argv[1:]) + "\n" + strings.Join(argv[1:], "\n")
	case len(argv) > 0:
		script = strings.Join(argv, "\n")
	}
	for _, args := range v.args {
		script += " " + quoteAll(texts(args)) + args.Text()
	}
	if folder := v.folder.Text(); folder != "" {
		script = "cd " + quoteAll([]string{folder}) + "\n" + script
	}
	return a.Command(script)
}

func isOperator(arg string) bool {
	return strings.ContainsAny(arg, "|&;<>") && strings.Trim(arg, "|&;<>12") == ""
}

func quoteAll(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		rest, inHome := strings.CutPrefix(arg, "~/")
		quoted[i] = "'" + strings.ReplaceAll(rest, "'", `'\''`) + "'"
		if inHome {
			quoted[i] = "~/" + quoted[i]
		} else if isOperator(arg) || arg == "~" {
			quoted[i] = arg
		}
	}
	return strings.Join(quoted, " ")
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
