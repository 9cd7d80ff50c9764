package guard

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// A namedFile is a file that a call names in an argument of its own.
type namedFile struct {
	path, argument string
	written        bool
}

// maxFiles bounds the files of one call that are looked up. Past it, all count as private.
const maxFiles = 1000

var (
	fileKeys = words.NewSet(`path paths file files filename filenames filepath dir directory folder source src from
		destination dest dst target output attachment attachments uri`)
	outputKeys   = words.NewSet(`destination dest dst target output`)
	writingWords = words.NewSet(`write edit create update append insert replace patch apply save download delete remove`)
	carryWords   = words.NewSet(`move copy rename upload attach send`)
)

func (in *inspection) findFiles() {
	e := in.event
	if e.Kind == ResourceRead && !strings.HasPrefix(e.URL, "http") {
		in.files = []namedFile{{path: localPath(e.URL), argument: "uri"}}
	}
	if e.Kind != ToolCall {
		return
	}
	name := words.Split(e.Tool)
	writes := writingWords.Any(name) && !carryWords.Any(name) && !in.manifest.Has(policy.Egress) || fetchWords.Any(name)
	for leaf := range e.Arguments.Leaves() {
		if leaf.IsKey || leaf.Raw.Kind() != strictjson.String || len(leaf.Raw) > 8<<10 || len(in.files) > maxFiles {
			continue
		}
		role := words.Last(string(leaf.Key()))
		if text := leaf.Raw.Text(); fileKeys[role] && text != "" {
			if _, isURL := address.ParseURL(text); !isURL {
				in.files = append(in.files, namedFile{localPath(text), leaf.Path("arguments"), writes || outputKeys[role]})
			}
		}
	}
}

func localPath(text string) string {
	if path, err := policy.FileURIPath(text); err == nil {
		return path
	}
	return text
}

func (in *inspection) filesWritten() (paths []string) {
	for _, f := range in.files {
		if f.written {
			paths = append(paths, f.path)
		}
	}
	for _, c := range in.commands {
		for _, w := range c.Writes {
			paths = append(paths, w.Path)
		}
	}
	return paths
}

// Two servers need not share a working folder, so a relative path is known by its last part.
func fileSubjects(file string) (toMark, toFind []string) {
	file = shell.NormalPath(file)
	dir, base := path.Split(file)
	if toMark, toFind = []string{"any " + base, "relative " + base}, []string{"any " + base}; path.IsAbs(file) {
		toMark[1], toFind = file, []string{file, "relative " + base}
	}
	if path.Base(dir) == "bin" {
		toMark, toFind = append(toMark, "program "+base), []string{file, "program " + base}
	}
	return toMark, toFind
}

func scriptSubject(text []byte) string {
	return "script " + string(bytes.Join(bytes.Fields(text), []byte(" ")))
}

func (in *inspection) markFiles(kind session.Kind, files ...string) {
	for _, file := range files[:min(len(files), maxFiles)] {
		subjects, _ := fileSubjects(file)
		in.note.Mark(kind, subjects...)
		in.depends = true
	}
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
	}
	downloaded, planted := in.marked(session.Downloaded, subjects...), in.marked(session.Planted, subjects...)
	if downloaded != nil || planted != nil {
		taint, in.foreignFile, in.plantedFile = taint|shell.Foreign, cmp.Or(downloaded, planted), cmp.Or(planted, in.plantedFile)
		in.foreignFiles = append(in.foreignFiles, file)
	}
	return taint
}

// fileTaint is recallFile for a file that a tool reads, whose name may say more.
func (in *inspection) fileTaint(file string) shell.Taint {
	taint := in.recallFile(file)
	if shell.HoldsCredentials(file) || slices.ContainsFunc(policy.Targets(file, in.event.Dirs), shell.HoldsCredentials) {
		taint |= shell.Credentials
	}
	return taint
}

// judgeFiles judges what a call runs, sends and writes, and reports whether it reads something private.
func (in *inspection) judgeFiles(trusted bool) (private bool) {
	sendsPrivate := func(path string) {
		what := "would send a private file"
		if in.privateFile != nil {
			what = "would send a file that holds private content, written by " + in.privateFile.String()
		}
		if !trusted {
			in.soundFlow(ruleFlowPrivate, path, Review, what)
		}
	}
	// A tool that reaches a network may be reading a remote file by that name, or saving one.
	uploads := in.outward && (in.manifest.Has(policy.Egress) || len(in.destinations) > 0 || len(in.filesWritten()) > 0)
	foreign := in.outward && len(in.destinations) > 0 && len(in.commands) == 0
	for _, f := range in.files {
		if !f.written {
			taint := in.fileTaint(f.path)
			foreign = foreign || taint&shell.Foreign != 0
			if private = private || taint&^shell.Foreign != 0; uploads && taint&^shell.Foreign != 0 {
				sendsPrivate(f.argument)
			}
		}
	}
	for _, f := range in.files {
		if f.written && foreign {
			in.markFiles(session.Downloaded, f.path)
		} else if f.written && !in.manifest.Outward() {
			in.judgeWritten(f)
		}
	}
	for _, c := range in.commands {
		if c.Sends != 0 {
			sendsPrivate(c.path)
		}
		if c.Runs != 0 {
			in.judgeRun(c)
		}
		for _, w := range c.Writes[:min(len(c.Writes), maxFiles)] {
			if w.Taint&shell.Foreign != 0 {
				in.markFiles(session.Downloaded, w.Path)
			}
			if w.Taint&^shell.Foreign != 0 {
				in.markFiles(session.HoldsPrivate, w.Path)
			}
			if w.Taint == 0 {
				in.judgeScript(w.Path, c.path, []byte(w.Text))
			}
		}
	}
	return private
}
