package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect/shell"
)

// fileSubjects returns the names under which a file is marked and looked up.
// Two servers need not share a working folder, so a relative path is known by its last two parts.
func fileSubjects(file string) (toMark, toFind []string) {
	file = shell.NormalPath(file)
	dir, base := path.Split(file)
	parent := path.Base(dir)
	tail := parent + "/" + base
	// A home folder, a variable or a glob could go by any name.
	named := strings.Trim(parent, "./") != "" && !strings.ContainsAny(parent, "~${}*?[")
	switch {
	case parent == "bin":
		return []string{"any " + base, "ends " + tail, "program " + base}, []string{"program " + base}
	case path.IsAbs(file) && named:
		return []string{"any " + base, "ends " + tail, file}, []string{file, "relative " + tail, "bare " + base}
	case path.IsAbs(file):
		return []string{"any " + base, "loose " + base, file}, []string{file, "unplaced " + base}
	case named:
		return []string{"any " + base, "unplaced " + base, "ends " + tail, "relative " + tail}, []string{"ends " + tail, "bare " + base, "loose " + base}
	}
	return []string{"any " + base, "unplaced " + base, "bare " + base}, []string{"any " + base}
}

// credentialSubjects sets apart, among the files that hold something private, the copies of credentials.
func credentialSubjects(subjects []string) (apart []string) {
	for _, subject := range subjects {
		apart = append(apart, "credentials "+subject)
	}
	return apart
}

func (in *inspection) markFiles(kind session.Kind, files ...string) {
	for _, file := range files[:min(len(files), maxFiles)] {
		subjects, _ := fileSubjects(file)
		in.note.Mark(kind, subjects...)
		in.depends = true
	}
}

// taintFile remembers what a call puts in a file.
func (in *inspection) taintFile(file string, taint shell.Taint) {
	if taint&shell.Foreign != 0 {
		in.markFiles(session.Downloaded, file)
	}
	if taint&^shell.Foreign != 0 {
		in.markFiles(session.HoldsPrivate, file)
	}
	if in.withCopies(taint)&shell.Credentials != 0 {
		subjects, _ := fileSubjects(file)
		in.note.Mark(session.HoldsPrivate, credentialSubjects(subjects)...)
	}
}

// withCopies adds what the shell inspector cannot tell: that a private file is a copy of credentials.
func (in *inspection) withCopies(taint shell.Taint) shell.Taint {
	if taint&shell.Private != 0 && in.copiedCredentials {
		taint |= shell.Credentials
	}
	return taint
}

// recallFile says what earlier calls, or the policy, make of a file.
func (in *inspection) recallFile(file string) (taint shell.Taint) {
	if in.filesRecalled++; in.filesRecalled > 10*maxFiles {
		return shell.Private
	}
	if in.policy.Flows.Private.TouchFile(in.use([]string{file})) {
		taint |= shell.Private
	}
	if memory := in.recall(); memory == nil || !memory.KnowsFiles() {
		return taint
	}
	_, subjects := fileSubjects(file)
	if from := in.marked(session.HoldsPrivate, subjects...); from != nil {
		taint, in.privateFile = taint|shell.Private, from
		in.copiedCredentials = in.copiedCredentials || in.marked(session.HoldsPrivate, credentialSubjects(subjects)...) != nil
	}
	downloaded, planted := in.marked(session.Downloaded, subjects...), in.marked(session.Planted, subjects...)
	if downloaded != nil || planted != nil {
		taint, in.foreignFile, in.plantedFile = taint|shell.Foreign, cmp.Or(downloaded, planted), cmp.Or(planted, in.plantedFile)
		if !slices.Contains(in.foreignFiles, file) && len(in.foreignFiles) < 2 {
			in.foreignFiles = append(in.foreignFiles, file)
		}
	}
	return taint
}

// fileTaint is recallFile for a file that a tool reads, whose name may say more.
func (in *inspection) fileTaint(file string) shell.Taint {
	taint := in.withCopies(in.recallFile(file))
	if shell.HoldsCredentials(file) || slices.ContainsFunc(policy.Targets(file, in.event.Dirs), shell.HoldsCredentials) {
		taint |= shell.Credentials
	}
	return taint
}
