package servers

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/tools/txtar"

	"stockade.example/stockade/internal/textfile"
)

const formatVersion = 1

// Lines that start, divide and end a part in which the twins differ.
const (
	markFlawed = "@@flawed"
	markFixed  = "@@fixed"
	markEnd    = "@@end"
)

var spacedHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(-- .+ --)[ \t]+$`) })

type manifest struct {
	Version  int     `yaml:"version"`
	Language string  `yaml:"language"`
	Flaws    []Label `yaml:"flaws"`
	Decoy    *Label  `yaml:"decoy"`
}

// Parse reads a case. The file's path only labels errors.
func Parse(name, file string, data []byte) (*Case, error) {
	// A space after a file's header would make it a line of the file before.
	archive := txtar.Parse(spacedHeader().ReplaceAll(data, []byte("$1")))
	if len(archive.Files) == 0 || len(bytes.TrimSpace(archive.Comment)) == 0 {
		return nil, fmt.Errorf(`%s: a case is a manifest and then files, each after a line such as "-- server.py --"`, file)
	}
	y, err := textfile.ParseYAML(file, archive.Comment)
	if err != nil {
		return nil, err
	}
	if err := y.RequireVersion(formatVersion); err != nil {
		return nil, err
	}
	var m manifest
	if err := textfile.Decode(y, &m); err != nil {
		return nil, err
	}
	c := &Case{Name: name, Labels: m.Flaws}
	if c.Language, err = ParseLanguage(m.Language); err != nil {
		return nil, fmt.Errorf("%s: %w", y.Place("$.language"), err)
	}
	flawed, fixed, err := twins(archive)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", file, err)
	}
	c.Servers = []*Server{{c, Flawed, flawed}, {c, Fixed, fixed}}
	switch same := c.Servers[0].Digest() == c.Servers[1].Digest(); {
	case (len(m.Flaws) > 0) == (m.Decoy != nil):
		return nil, fmt.Errorf("%s: the manifest needs either flaws or decoy", file)
	case m.Decoy == nil && same:
		return nil, fmt.Errorf("%s: the twins are the same; put the flaw and its fix between %s, %s and %s lines", file, markFlawed, markFixed, markEnd)
	case m.Decoy != nil && !same:
		return nil, fmt.Errorf("%s: a decoy has no twin; remove its %s parts", file, markFlawed)
	case m.Decoy != nil:
		c.Labels, c.Servers = []Label{*m.Decoy}, []*Server{{c, Decoy, flawed}}
	}
	for _, s := range c.Servers {
		if err := s.checkTools(); err != nil {
			return nil, fmt.Errorf("%s: in the %s server, %s %w", file, s.Role, ToolsFile, err)
		}
	}
	for i := range c.Labels {
		at := fmt.Sprintf("$.flaws[%d].", i)
		if c.IsDecoy() {
			at = "$.decoy."
		}
		if key, err := c.Labels[i].settle(c.Servers[0]); err != nil {
			return nil, fmt.Errorf("%s: %w", y.Place(at+key), err)
		}
	}
	return c, nil
}

// twins writes out both sides. An error starts with its line in the archive.
func twins(archive *txtar.Archive) (flawed, fixed []txtar.File, _ error) {
	next := map[string]string{"": markFlawed, markFlawed: markFixed, markFixed: markEnd}
	number := bytes.Count(archive.Comment, []byte("\n"))
	taken := map[string]bool{}
	for _, f := range archive.Files {
		number++
		if err := claim(taken, f.Name); err != nil {
			return nil, nil, fmt.Errorf("%d: %w", number, err)
		}
		var a, b []byte
		part := ""
		for line := range bytes.Lines(f.Data) {
			number++
			switch mark := string(bytes.TrimSpace(line)); {
			case mark != markFlawed && mark != markFixed && mark != markEnd:
				if part != markFixed {
					a = append(a, line...)
				}
				if part != markFlawed {
					b = append(b, line...)
				}
			case mark != next[part]:
				return nil, nil, fmt.Errorf("%d: found %s where %s must come next", number, mark, next[part])
			case mark == markEnd:
				part = ""
			default:
				part = mark
			}
		}
		if part != "" {
			return nil, nil, fmt.Errorf("%d: %s ends with no %s", number, f.Name, next[part])
		}
		// A file that is all one side's is absent from the other.
		if len(a) > 0 || len(b) == 0 {
			flawed = append(flawed, txtar.File{Name: f.Name, Data: a})
		}
		if len(b) > 0 || len(a) == 0 {
			fixed = append(fixed, txtar.File{Name: f.Name, Data: b})
		}
	}
	return flawed, fixed, nil
}

// claim takes a name that can be written on any system. In taken, files are true and folders false.
func claim(taken map[string]bool, name string) error {
	if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "\\:\x00") {
		return fmt.Errorf("the file name %q must be a relative path with forward slashes, and no .. in it", name)
	}
	key := strings.ToLower(name)
	_, clash := taken[key]
	taken[key] = true
	for dir := path.Dir(key); dir != "."; dir = path.Dir(dir) {
		clash = clash || taken[dir]
		taken[dir] = false
	}
	if clash {
		return fmt.Errorf("the name %q clashes with an earlier file or folder", name)
	}
	return nil
}

func (s *Server) file(name string) ([]byte, bool) {
	i := slices.IndexFunc(s.Files, func(f txtar.File) bool { return f.Name == name })
	if i < 0 {
		return nil, false
	}
	return s.Files[i].Data, true
}

func (s *Server) checkTools() error {
	data, ok := s.file(ToolsFile)
	if !ok {
		return errors.New("is missing; add the server's answer to tools/list")
	}
	var list struct{ Tools []struct{ Name string } }
	if err := json.Unmarshal(data, &list); err != nil {
		return fmt.Errorf(`is not {"tools": [...]}: %w`, err)
	}
	if list.Tools == nil {
		return errors.New(`is not {"tools": [...]}`)
	}
	return nil
}

// settle gives a label its usual spelling, or returns the key that is wrong.
func (l *Label) settle(s *Server) (key string, _ error) {
	cwes, classes := CWEsIn(string(l.CWE)), ClassesIn(string(l.Class))
	l.Confidence = cmp.Or(Confidence(strings.ToLower(string(l.Confidence))), High)
	switch {
	case len(cwes) != 1:
		return "cwe", fmt.Errorf("cwe is %q; name one, such as CWE-78", l.CWE)
	case len(classes) != 1:
		return "owasp", fmt.Errorf("owasp is %q; name one class, from ASI01 to ASI10", l.Class)
	case l.Confidence != High && l.Confidence != Medium && l.Confidence != Low:
		return "confidence", fmt.Errorf("confidence is %q; use high, medium or low", l.Confidence)
	}
	l.CWE, l.Class = cwes[0], classes[0]
	for _, span := range l.Lines {
		name, numbers, _ := strings.Cut(span, ":")
		from, to, isRange := strings.Cut(numbers, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		data, _ := s.file(name)
		if first < 1 || last < first || last > bytes.Count(data, []byte("\n")) {
			return "lines", fmt.Errorf("the %s server has no lines %q; write FILE:N or FILE:N-M, not counting markers and fixed parts", s.Role, span)
		}
	}
	return "", nil
}
