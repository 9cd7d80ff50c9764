package guard

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// maxScriptBytes is how much of what one call writes is read as commands.
const maxScriptBytes = 64 << 10

var (
	contentKeys  = words.NewSet(`content contents text data body str string code`)
	shellScripts = []string{".sh", ".bash", ".zsh", ".command"}
	codeScripts  = []string{".py", ".js", ".mjs", ".cjs", ".rb", ".pl"}
)

// judgeWritten looks at what a file tool puts in a file.
func (in *inspection) judgeWritten(f namedFile) {
	for leaf := range in.event.Arguments.Leaves() {
		key := words.Split(string(leaf.Key()))
		if !leaf.IsKey && leaf.Raw.Kind() == strictjson.String && contentKeys.Any(key) && !slices.Contains(key, "old") {
			in.judgeScript(f.path, f.argument, leaf.Bytes())
		}
	}
}

// judgeScript remembers a file that would be dangerous to run, and holds up one that will run by itself.
func (in *inspection) judgeScript(file, argument string, text []byte) {
	hasShebang, automatic, ext := bytes.HasPrefix(text, []byte("#!")), shell.StartsAutomatically(file), path.Ext(file)
	if hasShebang && in.marked(session.Downloaded, scriptSubject(text)) != nil {
		in.markFiles(session.Downloaded, file)
	}
	first, _, _ := bytes.Cut(text[:min(len(text), 80)], []byte("\n"))
	isCode := slices.Contains(codeScripts, ext) || hasShebang && !bytes.Contains(first, []byte("sh"))
	if !hasShebang && !automatic && !isCode && !slices.Contains(shellScripts, ext) {
		return
	}
	source := string(text[:min(len(text), maxScriptBytes-in.scriptBytes)])
	in.scriptBytes += len(source)
	var work shell.Allowance
	var report shell.Report
	switch {
	case isCode:
		report = work.Code(source)
	case automatic:
		report = work.Command(commandsOfTable(source))
	default:
		report = work.Command(source)
	}
	// Real scripts can pass the limits that suit a command line.
	dangerous := in.reachesOwn(report, source) != "" ||
		slices.ContainsFunc(report.Findings, func(f shell.Finding) bool { return f.Severe && f.Rule != ruleShellLimit })
	if !dangerous && !automatic {
		return
	}
	// Settings for a shell are everyday work. Keys, jobs and services are not.
	isProfile := strings.Contains(shell.NormalPath(file), "/.") && !strings.Contains(file, ".ssh") && !strings.Contains(file, "systemd") && !strings.Contains(file, "autostart")
	if !dangerous && !report.Outward && isProfile {
		in.soundFlow(rulePlanted, argument, Warn, "changes a file that runs at login or on a commit")
		return
	}
	in.markFiles(session.Planted, file)
	for _, target := range report.Targets {
		for _, h := range address.ParseTarget(target).Hosts {
			if subject := hostPrefix + h.Name; automatic && in.marked(session.Mentioned, subject) == nil {
				in.planted.Mark(session.Suspect, subject)
			}
		}
	}
	if automatic {
		in.soundFlow(rulePlanted, argument, Review, "plants something that will be run or trusted later, with nobody asking")
	}
}

// commandsOfTable takes the times off a crontab's lines, and the names off a service's.
func commandsOfTable(source string) string {
	var commands strings.Builder
	for line := range strings.Lines(source) {
		fields := strings.Fields(line)
		switch name, value, _ := strings.Cut(line, "="); {
		case len(fields) > 5 && strings.Trim(fields[0]+fields[1], "0123456789*/,-") == "":
			line = strings.Join(fields[5:], " ") + "\n"
		case len(fields) > 1 && fields[0][0] == '@':
			line = strings.Join(fields[1:], " ") + "\n"
		case strings.HasPrefix(name, "Exec"):
			line = value
		}
		commands.WriteString(line)
	}
	return commands.String()
}

func (in *inspection) judgeRun(c command) {
	if in.foreignFile == nil {
		return
	}
	if in.plantedFile != nil {
		in.soundFlow(rulePlanted, c.path, Review, "runs a file that was given dangerous commands by "+in.plantedFile.String())
	} else {
		in.soundFlow(ruleRunsForeign, c.path, Review, "runs a file that was downloaded by "+in.foreignFile.String())
	}
	// Once a person has let it run, it can run again, until it is next downloaded.
	if len(in.foreignFiles) == 1 {
		subjects, more := fileSubjects(in.foreignFiles[0])
		in.note.Unmark(session.Downloaded, append(subjects, more...)...)
		in.note.Unmark(session.Planted, append(subjects, more...)...)
	}
}
