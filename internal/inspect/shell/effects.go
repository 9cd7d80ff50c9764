package shell

import (
	"path"
	"slices"
	"strings"
)

// A Taint is what is known of a file's contents from outside the command.
type Taint uint8

// The taints.
const (
	Foreign Taint = 1 << iota // downloaded, or otherwise not to be run unasked
	Private
	Credentials // a credential file, or the environment
)

func (t Taint) origin() (o origin) {
	if t&Foreign != 0 {
		o |= fromForeignFile
	}
	if t&(Private|Credentials) != 0 {
		o |= fromPrivateFile
	}
	return o
}

func (o origin) taint() (t Taint) {
	if o&(fromWeb|fromSocket|fromForeignFile) != 0 {
		t |= Foreign
	}
	if o&fromPrivateFile != 0 {
		t |= Private
	}
	if o&(fromCredential|fromPrivate|fromEnviron|fromSecretVar) != 0 {
		t |= Credentials
	}
	return t
}

// Effects are what a command does that bears on other calls. Paths are as
// spelled, after expansion, and joined to any folder that the command moved to.
type Effects struct {
	// Runs, Sends and Prints are the taints of what it runs, sends to a network and outputs.
	Runs, Sends, Prints Taint
	Writes              []Write
	// Programs are the names of those that it starts, in lower case.
	Programs []string
	// Words are the arguments of its programs, as paths, and the files that it redirects.
	Words []string
}

// A Write is a file that a command writes.
type Write struct {
	Path  string
	Taint Taint
	// Text is its contents, as far as the command spells them out.
	Text string
}

// locate joins a path to the current folder, keeping its case.
func (m *machine) locate(file string) string {
	file = untag(file)
	if m.folder == "" || strings.HasPrefix(file, "/") || strings.HasPrefix(file, "~") ||
		strings.ContainsAny(file, ":%") && windowsPath(strings.ToLower(file)) {
		return file
	}
	m.spend(0, len(m.folder)/4)
	// One file is often located several times running: as an argument, as a path, and for its past.
	if last := &m.located; last.folder != m.folder || last.file != file {
		*last = location{m.folder, file, path.Clean(m.folder + "/" + file)}
	}
	return m.located.path
}

type location struct{ folder, file, path string }

// doubling is append, which by itself grows a long slice by a quarter, and so copies it five times over.
func doubling[T any](all []T, one T) []T {
	if len(all) == cap(all) {
		all = slices.Grow(all, len(all))
	}
	return append(all, one)
}

// moveTo returns the folder after a cd. One undetermined folder says as much as
// a chain of them, which a script that keeps entering "$ROOT/src" would grow without end.
func (m *machine) moveTo(dir string) string {
	if first := strings.Index(m.folder, markOpen); first >= 0 && strings.HasPrefix(untag(dir), markOpen) {
		name, _, _ := strings.Cut(m.folder[first:], "/")
		m.folder = m.folder[:first+len(name)]
	}
	return m.locate(dir)
}

// mention notes a word that may be a path.
func (m *machine) mention(word string) {
	if _, value, ok := strings.Cut(word, "="); ok {
		word = value
	}
	if words := &m.report.Words; len(word) > 1 && len(word) <= 4096 && word[0] != '-' {
		if word = m.locate(word); len(*words) == 0 || (*words)[len(*words)-1] != word {
			*words = doubling(*words, word)
		}
	}
}

// started notes a program, and what its file is known to hold.
func (m *machine) started(word string, args []string) {
	name := strings.TrimSuffix(strings.ToLower(stripMarks(baseName(word))), ".exe")
	if programs := m.report.Programs; !slices.Contains(programs[max(len(programs)-16, 0):], name) {
		m.report.Programs = append(m.report.Programs, name)
	}
	if strings.Contains(word, "/") {
		m.mention(word)
		m.checkOrigin(m.past(word) & fromForeignFile)
	} else if m.recall != nil {
		m.checkOrigin(m.past("/usr/local/bin/"+word) & fromForeignFile)
	}
	for _, arg := range args {
		m.mention(arg)
	}
}

// past returns what earlier calls put in a file.
func (m *machine) past(file string) origin {
	if m.recall == nil {
		return 0
	}
	return m.recall(m.locate(file)).origin()
}

// NormalPath returns a path in the one form that all its spellings share, as far as the text alone says.
func NormalPath(file string) string { return resolve("", file) }

// HoldsCredentials reports whether a path is that of a credential file, or of a project's .env.
func HoldsCredentials(file string) bool { return sensitivity(NormalPath(file)) != 0 }

// StartsAutomatically reports whether a path is run, or trusted, at a later login, boot or commit.
func StartsAutomatically(file string) bool {
	file = NormalPath(file)
	return startsAutomatically(file) || strings.Contains("/"+file, "/.git/hooks/")
}
