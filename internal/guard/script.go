package guard

import (
	"bytes"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// maxContentBytes bounds, beyond the size of a call, the work of reading each of its texts for each of its files.
const maxContentBytes = 8 << 20

var contentKeys = words.NewSet(`content contents text data body str string code`)

func scriptSubject(text []byte) string {
	return "script " + string(bytes.Join(bytes.Fields(text), []byte(" ")))
}

// judgeWritten looks at what a file tool puts in a file.
func (in *inspection) judgeWritten(f namedFile) {
	if carryWords.Any(words.Split(in.event.Tool)) {
		in.judgeScript(f.path, f.argument, nil) // only its new place is known
	}
	for _, text := range in.contents() {
		if in.contentBytes += len(text) + 1<<10; in.contentBytes > maxContentBytes+len(in.event.Content) {
			in.judgeScript(f.path, f.argument, nil)
			return
		}
		in.judgeScript(f.path, f.argument, text)
	}
}

// contents returns the texts that a file tool writes. They are found once, however many files it names.
func (in *inspection) contents() [][]byte {
	if in.written == nil {
		in.written = [][]byte{}
		for leaf := range in.event.Arguments.Leaves() {
			key := words.Split(string(leaf.Key()))
			if !leaf.IsKey && leaf.Raw.Kind() == strictjson.String && contentKeys.Any(key) && !slices.Contains(key, "old") {
				in.written = append(in.written, bytes.Clone(leaf.Bytes()))
			}
		}
	}
	return in.written
}

// judgeScript remembers a file that would be dangerous to run, and holds up one that will run by itself.
func (in *inspection) judgeScript(file, argument string, text []byte) {
	automatic := shell.StartsAutomatically(file)
	if bytes.HasPrefix(text, []byte("#!")) && in.marked(session.Downloaded, scriptSubject(text)) != nil {
		in.markFiles(session.Downloaded, file)
	}
	report, source := in.readScript(file, text, automatic)
	if source == "" && !automatic {
		return
	}
	// Settings for a shell are everyday work. Keys, jobs and services are not.
	normal := "/" + shell.NormalPath(file)
	isProfile := strings.Contains(normal, "/.") && !strings.Contains(file, ".ssh") && !strings.Contains(file, "systemd") && !strings.Contains(file, "autostart")
	switch dangerous := in.isDangerous(report, source); {
	case !automatic && dangerous:
		in.markFiles(session.Planted, file)
	case !automatic:
	case !dangerous && isProfile && (!report.Outward || strings.Contains(normal, "/.git/hooks/") && isRoutine(report)):
		in.soundFlow(rulePlanted, argument, Warn, "changes a file that runs at login or on a commit")
	default:
		in.markFiles(session.Planted, file)
		for _, subject := range hostSubjects(report) {
			if in.marked(session.Mentioned, subject) == nil {
				in.planted.Mark(session.Suspect, subject)
			}
		}
		in.soundPlanted(argument)
	}
}

func (in *inspection) soundPlanted(argument string) {
	in.soundFlow(rulePlanted, argument, Review, "plants something that will be run or trusted later, with nobody asking")
}

// isDangerous reports whether a script does what would be stopped as a command.
func (in *inspection) isDangerous(r shell.Report, source string) bool {
	// Real scripts can pass the limits that suit a command line.
	return slices.ContainsFunc(r.Findings, func(f shell.Finding) bool { return f.Severe && f.Rule != ruleShellLimit }) ||
		r.Sends != 0 || r.Runs != 0 || r.Outward && in.carries || in.reachesOwn(r, source) != "" ||
		slices.ContainsFunc(hostSubjects(r), func(subject string) bool {
			return in.marked(session.Reached, subject) == nil && in.suspect(place{subject: subject}) != nil
		})
}

func hostSubjects(r shell.Report) (subjects []string) {
	for _, target := range r.Targets[:min(len(r.Targets), maxDestinations)] {
		for _, h := range address.ParseTarget(target).Hosts {
			subjects = append(subjects, hostPrefix+h.Name)
		}
	}
	return subjects
}
