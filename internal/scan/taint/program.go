package taint

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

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
	return strings.HasPrefix(flag, "-") && !isCount && !strings.Contains(flag, "=") &&
		!strings.HasPrefix(flag, "--no-") && !slices.Contains(strings.Fields(switches), flag)
}
