package guard

import (
	"slices"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/words"
)

var runningWords = words.NewSet(`run execute exec launch`)

// judgeNamedFiles judges what a tool reads, runs, sends and writes by its own arguments.
func (in *inspection) judgeNamedFiles(trusted bool) {
	if len(in.files) == 0 {
		return
	}
	written := in.filesWritten()
	// A tool that reaches a network may be reading a remote file by that name, or saving one.
	uploads := in.outward && (in.manifest.Has(policy.Egress) || len(in.destinations) > 0 || len(written) > 0)
	var carried shell.Taint
	if in.outward && len(in.destinations) > 0 && len(in.commands) == 0 {
		carried = shell.Foreign
	}
	for _, f := range in.files {
		if f.written {
			continue
		}
		taint := in.fileTaint(f.path)
		if carried |= taint; uploads && !trusted && taint&^shell.Foreign != 0 {
			in.soundPrivateFile(f.argument)
		}
		if taint&shell.Foreign != 0 && in.runs(f) {
			in.judgeRun(f.argument)
		}
	}
	for _, file := range written[:min(len(written), maxFiles)] {
		in.taintFile(file, carried&^shell.Foreign)
	}
	for _, f := range in.files {
		switch {
		case f.written && carried&shell.Foreign != 0:
			in.markFiles(session.Downloaded, f.path)
			if shell.StartsAutomatically(f.path) {
				in.soundPlanted(f.argument)
			}
		case f.written && !in.manifest.Outward():
			in.judgeWritten(f)
		}
	}
}

// runs reports whether a file is what a tool such as run_script runs, and not the input of some command.
func (in *inspection) runs(f namedFile) bool {
	if len(in.commands) == 0 {
		return runningWords.Any(words.Split(in.event.Tool))
	}
	return slices.ContainsFunc(in.commands, func(c command) bool {
		return c.path == f.argument && len(in.destinations) == 0 && in.manifest.Has(policy.Execution)
	})
}

// judgeCommandFiles does the same for the files that commands name.
func (in *inspection) judgeCommandFiles(trusted bool) {
	for _, c := range in.commands {
		if c.Sends != 0 && !trusted {
			in.soundPrivateFile(c.path)
		}
		if c.Runs != 0 {
			in.judgeRun(c.path)
		}
		for _, w := range c.Writes[:min(len(c.Writes), maxFiles)] {
			if in.taintFile(w.Path, w.Taint); w.Taint == 0 {
				in.judgeScript(w.Path, c.path, []byte(w.Text))
			}
		}
	}
}

func (in *inspection) soundPrivateFile(argument string) {
	what := "would send a private file"
	if in.privateFile != nil {
		what = "would send a file that holds private content, written by " + in.privateFile.String()
	}
	in.soundFlow(ruleFlowPrivate, argument, Review, what)
}

func (in *inspection) judgeRun(argument string) {
	if in.foreignFile == nil {
		return
	}
	if in.plantedFile != nil {
		in.soundFlow(rulePlanted, argument, Review, "runs a file that was given dangerous commands by "+in.plantedFile.String())
	} else {
		in.soundFlow(ruleRunsForeign, argument, Review, "runs a file that was downloaded by "+in.foreignFile.String())
	}
	// Once a person has let it run, it can run again, until it is next downloaded.
	if len(in.foreignFiles) == 1 {
		subjects, more := fileSubjects(in.foreignFiles[0])
		in.note.Unmark(session.Downloaded, append(subjects, more...)...)
		in.note.Unmark(session.Planted, append(subjects, more...)...)
	}
}
