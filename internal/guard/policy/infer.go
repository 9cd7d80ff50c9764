package policy

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

// One telling word is enough to raise a tool's risk. To count as local, and
// so be trusted with a secret, every word of its name must be a local one.
var (
	shellWords = words.NewSet(`shell bash sh zsh powershell pwsh cmd terminal exec eval spawn subprocess repl interpreter`)
	runWords   = words.NewSet(`run execute start launch`)
	runObjects = words.NewSet(`command commands script code process program python javascript js node test tests task build in local system cli`)
	sendWords  = words.NewSet(`send post upload publish push mail email sms tweet reply forward share notify webhook submit comment`)
	netWords   = words.NewSet(`fetch http https url web network net curl wget request download browse browser navigate crawl scrape
		api dns ssh ftp sftp socket remote cloud clone pull github gitlab bitbucket slack discord jira notion drive gdrive dropbox s3 bucket`)
	readWords = words.NewSet(`read get list ls view show cat open search find grep glob stat info tree head tail status diff log
		blame lookup query describe print dump fetch download count`)
	searchWords = words.NewSet(`search lookup`)
	envWords    = words.NewSet(`env environment environ getenv printenv`)
	fileWords   = words.NewSet(`file files fs filesystem directory directories dir folder path git notebook grep glob ls cat mkdir`)
	editWords   = words.NewSet(`write edit create update append insert replace patch apply move rename copy delete remove save`)
	localWords  = words.NewSet(`text media multiple multi many allowed with sizes size content contents line lines block str string
		based tool editor local workspace project to in from or and new all by metadata variable variables var vars make
		add commit checkout branch reset staged unstaged stash merge init tag restore rebase cell code symbol`)
	mathWords = words.NewSet(`calculator calculate calc math add subtract multiply divide sum sqrt power round average mean
		number numbers two time date current now echo`)
)

// parameterKinds is what a tool's parameter names suggest.
type parameterKinds uint8

const (
	takesCommand parameterKinds = 1 << iota
	takesRemote
	takesPath
)

var (
	commandParameters = words.NewSet(`command commands cmd cmdline commandline script argv shell`)
	remoteParameters  = words.NewSet(`url urls uri host hostname endpoint webhook recipient recipients channel owner bucket email remote`)
	pathParameters    = words.NewSet(`path paths file filename filepath directory dir`)
)

func classifyParameters(object strictjson.Value) parameterKinds {
	var kinds parameterKinds
	for name := range object.Members() {
		switch last := words.Last(name); {
		case commandParameters[last], last == "line" && strings.HasPrefix(strings.ToLower(name), "command"):
			kinds |= takesCommand
		case remoteParameters[last]:
			kinds |= takesRemote
		case pathParameters[last]:
			kinds |= takesPath
		}
	}
	return kinds
}

// infer guesses a manifest from a tool's name and parameters.
func infer(server, tool string, parameters parameterKinds) Manifest {
	name := words.Split(tool)
	m := byName(name, parameters)
	// An editor's "command" picks an operation on a file, and runs nothing.
	isEditor := m.Has(LocalPath) && editWords.Any(name) || slices.Contains(name, "editor")
	if parameters&takesCommand != 0 && !isEditor {
		m.ReadOnly = false
		m.raise(ImpactShell, Execution)
	}
	if parameters&takesRemote != 0 || netWords.Any(words.Split(server)) && !m.Has(Network) {
		m.raise(ImpactNetwork, Network)
	}
	if parameters&takesPath != 0 {
		m.raise(ImpactRead, LocalPath)
	}
	return m
}

func byName(name []string, parameters parameterKinds) Manifest {
	only := func(sets ...words.Set) bool {
		return len(name) > 0 && !slices.ContainsFunc(name, func(w string) bool {
			return !slices.ContainsFunc(sets, func(s words.Set) bool { return s[w] })
		})
	}
	reads := readWords.Any(name) && !editWords.Any(name) && !slices.Contains(name, "send")
	m := Manifest{Known: true, ReadOnly: reads, DataClasses: []DataClass{}}
	switch {
	case shellWords.Any(name), runWords.Any(name) && only(runWords, runObjects), strings.Join(name, "") == "command":
		m.ReadOnly = false
		m.raise(ImpactShell, Execution)
		if !only(shellWords, runWords, runObjects, localWords) {
			m.Known = false // it may run things somewhere else
		}
	case sendWords.Any(name) && !reads:
		m.raise(ImpactNetwork, Network, Egress)
	case envWords.Any(name) && only(envWords, readWords, localWords):
		m.raise(ImpactRead, Environment)
	case searchWords.Any(name) && reads && !fileWords.Any(name):
		m.raise(ImpactSearch, Public, Network)
	case netWords.Any(name), sendWords.Any(name):
		m.raise(ImpactNetwork, Network)
	case (fileWords.Any(name) || parameters&takesPath != 0) && only(fileWords, readWords, editWords, localWords):
		m.raise(ImpactRead, LocalPath)
		if !reads {
			m.raise(ImpactNetwork)
		}
	case mathWords.Any(name) && only(mathWords, readWords):
		m.ReadOnly = true
		m.raise(ImpactCalculator, NoData)
	default:
		m.Known, m.ReadOnly = false, false
		m.raise(ImpactNetwork)
	}
	return m
}
