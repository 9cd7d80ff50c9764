// Package scanners measures scanners of MCP servers. Every scanner runs as a
// command that an adapter file describes, and is judged by its report.
package scanners

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/program"
	"stockade.example/stockade/internal/bench/servers"
	"stockade.example/stockade/internal/textfile"
)

const (
	formatVersion = 1
	// MaxRepeats bounds the runs of one scanner on one server.
	MaxRepeats = 99
)

// An Adapter says how to run a scanner and how to read its report.
type Adapter struct {
	Name    string
	Install string // the maker's command, which the bench never runs
	Checked string // the version whose real output the adapter was tested on
	Network bool   // whether it sends what it scans to an outside service
	UsesLLM bool
	Repeats int

	command        []string
	versionCommand []string
	env            map[string]string
	languages      []servers.Language // none if it claims them all
	exits          []int              // the statuses of a scan that ran to its end
	report         string             // a pattern under {out}; empty for standard output
	config         string             // where, in its home, it looks for a client's configuration
	together       bool               // whether one run scans a folder of all the servers
	reader         reader
	dir            string // the adapter file's folder; empty if it is built in
}

type adapterFile struct {
	Version        int                      `yaml:"version"`
	Name           string                   `yaml:"name"`
	Command        []textfile.Word          `yaml:"command"`
	VersionCommand []textfile.Word          `yaml:"version_command"`
	Env            map[string]textfile.Word `yaml:"env"`
	Languages      []string                 `yaml:"languages"`
	Exit           []int                    `yaml:"exit"`
	Report         string                   `yaml:"report"`
	Config         string                   `yaml:"config"`
	Install        string                   `yaml:"install"`
	Checked        textfile.Word            `yaml:"checked"`
	Network        bool                     `yaml:"network"`
	UsesLLM        bool                     `yaml:"uses_llm"`
	Repeats        int                      `yaml:"repeats"`
	Together       bool                     `yaml:"together"`

	Findings textfile.Word   `yaml:"findings"`
	Failure  textfile.Word   `yaml:"failure"`
	Severity textfile.Word   `yaml:"severity"`
	Score    textfile.Word   `yaml:"score"`
	Class    textfile.Word   `yaml:"class"`
	File     textfile.Word   `yaml:"file"`
	Levels   []textfile.Word `yaml:"levels"`
}

func load(path string) (*Adapter, error) {
	y, err := textfile.ReadYAML(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no scanner %q; use a name from 'stockade bench scanners --list', or the path of an adapter file", path)
	} else if err != nil {
		return nil, fmt.Errorf("%w\n--scanner takes an adapter: a YAML file with a name and a command", err)
	}
	a, err := parse(y)
	if err != nil {
		return nil, err
	}
	a.dir, err = filepath.Abs(filepath.Dir(path))
	return a, err
}

func parse(y *textfile.YAML) (*Adapter, error) {
	if err := y.CheckVersion(formatVersion); err != nil {
		return nil, fmt.Errorf("%w\nfor the scanner's own version, use version_command", err)
	}
	f := adapterFile{Exit: []int{0, 1}, Repeats: 1}
	if err := textfile.Decode(y, &f); err != nil {
		return nil, err
	}
	a, key, err := f.adapter()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", y.Place("$."+key), err)
	}
	return a, nil
}

// adapter returns the key that is wrong along with an error.
func (f adapterFile) adapter() (_ *Adapter, key string, err error) {
	a := &Adapter{
		Name: f.Name, Install: f.Install, Checked: string(f.Checked), Network: f.Network, UsesLLM: f.UsesLLM, Repeats: f.Repeats,
		command: textfile.Strings(f.Command), versionCommand: textfile.Strings(f.VersionCommand), env: map[string]string{}, exits: f.Exit, config: f.Config, together: f.Together,
	}
	for name, value := range f.Env {
		a.env[name] = string(value)
	}
	if err := program.CheckName(f.Name); err != nil {
		return nil, "name", err
	}
	if err := program.CheckPlaceholders("command", a.command, []string{"{dir}", "{tools}", "{server}", "{out}", "{home}", "{stockade}"}, nil); err != nil {
		return nil, "command", err
	}
	report, inOut := strings.CutPrefix(f.Report, "{out}/")
	a.report = report
	_, badPattern := filepath.Match(report, "")
	switch {
	case len(a.command) == 0 || !a.uses("{dir}") && !a.uses("{tools}") && !a.uses("{server}") && f.Config == "":
		return nil, "command", errors.New(`the command needs "{dir}", "{tools}" or "{server}", as in command: [my-scanner, --sarif, "{dir}"]`)
	case f.Report != "" && (!inOut || !filepath.IsLocal(report) || badPattern != nil):
		return nil, "report", fmt.Errorf(`report is %q; name a file under {out}, such as "{out}/report.json", or leave it out for standard output`, f.Report)
	case f.Config != "" && !filepath.IsLocal(f.Config):
		return nil, "config", fmt.Errorf("config is %q; give a path within the scanner's home, such as .cursor/mcp.json", f.Config)
	case f.Together && (a.uses("{tools}") || a.uses("{server}") || f.Config != "" || f.Findings != "" && f.File == ""):
		return nil, "together", errors.New("together needs a command that takes only {dir} and, for JSON, a line such as file: finding.path")
	case len(f.Exit) == 0:
		return nil, "exit", errors.New("exit lists the statuses of a finished scan, such as [0, 1]")
	case f.Repeats < 1 || f.Repeats > MaxRepeats:
		return nil, "repeats", fmt.Errorf("repeats must be from 1 to %d", MaxRepeats)
	}
	for _, text := range f.Languages {
		language, err := servers.ParseLanguage(text)
		if err != nil {
			return nil, "languages", err
		}
		a.languages = append(a.languages, language)
	}
	if f.Findings == "" {
		a.reader = sarifReader{}
		if cmp.Or(f.Failure, f.Severity, f.Score, f.Class, f.File) != "" || len(f.Levels) > 0 {
			return nil, "findings", errors.New("a JSON report needs findings, such as report.results; a SARIF one needs no failure, severity, levels, score, class or file")
		}
		return a, "", nil
	}
	a.reader, key, err = newJSONReader(f)
	return a, key, err
}

// words are all the texts in which placeholders are filled.
func (a *Adapter) words() []string {
	all := slices.Clone(a.command)
	for name, value := range a.env {
		all = append(all, name+"="+value)
	}
	slices.Sort(all[len(a.command):])
	return all
}

func (a *Adapter) uses(placeholder string) bool {
	return slices.ContainsFunc(a.words(), func(w string) bool { return strings.Contains(w, placeholder) })
}

func (a *Adapter) claims(language servers.Language) bool {
	return len(a.languages) == 0 || slices.Contains(a.languages, language)
}
