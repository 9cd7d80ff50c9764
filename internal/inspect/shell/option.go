package shell

import "strings"

// Some programs run a command that an option gives them. The options of git,
// tar, rsync, zip, ripgrep, sort and wget are told apart by name alone.
const runningOptions = "--upload-pack --receive-pack --exec --extcmd --open-files-in-pager --to-command --use-compress-program " +
	"--info-script --new-volume-script --rsh-command --rmt-command --rsh --rsync-path --unzip-command --pre --compress-program --use-askpass"

// The settings of ssh and git whose value is a command.
const runningSettings = "proxycommand localcommand knownhostscommand core.sshcommand core.pager core.editor core.fsmonitor " +
	"core.gitproxy core.askpass diff.external sequence.editor gpg.program"

// OptionCommand returns the command that an argument, by itself, would make a program run.
func OptionCommand(arg string) (string, bool) {
	if command, ok := strings.CutPrefix(arg, "ext::"); ok { // git's transport, in which "% " is a space within a word
		var argv []string
		for word := range strings.FieldsSeq(strings.ReplaceAll(command, "% ", "\x00")) {
			argv = append(argv, strings.ReplaceAll(word, "\x00", " "))
		}
		return quote(argv), len(argv) > 1
	}
	if len(arg) < 4 || arg[0] != '-' {
		return "", false
	}
	name, value := cutSetting(arg)
	switch {
	case oneOf(name, runningOptions), abbreviatesAny(name, "--upload-pack", "--receive-pack", "--to-command", "--use-compress-program"):
		return value, value != ""
	case abbreviatesAny(name, "--checkpoint-action"):
		return strings.CutPrefix(value, "exec=")
	case oneOf(name, "-exec -execdir"):
		return strings.TrimRight(value, `\;+ `), value != ""
	case name == "--config":
		return settingCommand(value)
	case arg[1] == 'o' || arg[1] == 'c':
		return settingCommand(strings.TrimSpace(arg[2:]))
	}
	return "", false
}

// abbreviatesAny reports whether arg is enough of a long option to be no other.
func abbreviatesAny(arg string, options ...string) bool {
	for _, long := range options {
		if len(arg) >= min(len(long), 10) && abbreviates(arg, long) {
			return true
		}
	}
	return false
}

func cutSetting(setting string) (name, value string) {
	if i := strings.IndexAny(setting, "= \t"); i >= 0 {
		return setting[:i], strings.TrimSpace(setting[i+1:])
	}
	return setting, ""
}

func settingCommand(setting string) (string, bool) {
	name, value := cutSetting(setting)
	command, isAlias := strings.CutPrefix(value, "!")
	return command, command != "" && (isAlias && strings.Contains(name, ".") || oneOf(strings.ToLower(name), runningSettings))
}

// optionCommands walks the commands that a program's options give it.
func (m *machine) optionCommands(name string, args []string) {
	var short string
	switch name {
	case "git":
		if containsWord(args, "rebase difftool") {
			short = "-x"
		} else if containsWord(args, "clone") {
			short = "-u"
		}
	case "tar":
		short = "-I -F"
	case "rsync":
		short = "-e"
	case "zip":
		short = "-TT"
	case "ssh", "scp", "sftp", "rg", "sort", "wget":
	default:
		return
	}
	for i, arg := range args {
		if arg == "--" && name != "git" {
			return
		}
		if i > 0 && oneOf(args[i-1], "-m --message --grep -S -G -e --regexp") {
			continue // only quoted
		}
		command, runs := OptionCommand(arg)
		if !runs && i+1 < len(args) && len(arg) > 1 && arg[0] == '-' {
			if command, runs = args[i+1], oneOf(arg, short); !runs && (len(arg) == 2 || arg[1] == '-') && !strings.Contains(arg, "=") {
				command, runs = OptionCommand(arg + " " + args[i+1])
			}
		}
		if runs {
			m.child(command, nil, "")
		}
	}
}

func containsWord(args []string, list string) bool {
	for _, arg := range args {
		if oneOf(arg, list) {
			return true
		}
	}
	return false
}
