package corpus

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"

	"stockade.example/stockade/internal/textfile"
)

// DriftFile is the file that makes a folder a drift case.
const DriftFile = "case.yaml"

// ParseDrift reads a drift folder, whose files text returns by name.
func ParseDrift(dir string, text func(name string) ([]byte, error)) (Case, error) {
	return (&loader{dir: dir, text: text}).drift(".")
}

// drift loads a folder that holds the tool lists of one or more servers, before and after a change.
func (l *loader) drift(dir string) (Case, error) {
	var file struct {
		Header      header `yaml:",inline"`
		ThreatModel string `yaml:"threat_model"`
		Files       struct{ Before, After, Expected string }
	}
	name := path.Join(dir, DriftFile)
	y, err := l.yaml(name)
	if err != nil {
		return Case{}, err
	}
	if version, _ := strconv.Atoi(y.Text("$.schema_version")); version > newestSchema {
		return Case{}, fmt.Errorf("%s: %w", y.Place("$.schema_version"), checkSchemaVersion(version))
	}
	if err := textfile.Decode(y, &file); err != nil {
		return Case{}, err
	}
	c, err := file.Header.toCase()
	if err != nil {
		return c, fmt.Errorf("%s: %w", l.place(name), err)
	}
	if !c.Transport.IsMCP() {
		return c, fmt.Errorf("%s: transport is %q; a drift folder needs mcp_stdio or mcp_http", l.place(name), c.Transport)
	}
	var lists [2][]Step
	for i, snapshot := range []string{file.Files.Before, file.Files.After} {
		if snapshot == "" || !fs.ValidPath(path.Clean(snapshot)) {
			return c, fmt.Errorf("%s: files.before and files.after must name files in this folder", l.place(name))
		}
		if lists[i], err = l.snapshot(path.Join(dir, snapshot)); err != nil {
			return c, err
		}
	}
	before, after := lists[0], lists[1]
	markChanges(before, after)
	c.Toward, c.Steps = Client, slices.Concat(before, after)
	return c, nil
}

func (l *loader) snapshot(name string) ([]Step, error) {
	type server struct {
		ID       string `json:"server_id"`
		Response Reply  `json:"tools_list_response"`
	}
	var file struct {
		Reply
		Servers []server `json:"servers"`
	}
	if err := readJSON(l, name, &file); err != nil {
		return nil, err
	}
	if len(file.Servers) == 0 {
		file.Servers = []server{{Response: file.Reply}}
	}
	var steps []Step
	for _, s := range file.Servers {
		if ParseTools(s.Response.Result) == nil {
			return nil, fmt.Errorf("%s: expected a tools/list response, or servers that each have a tools_list_response", l.place(name))
		}
		steps = append(steps, Step{Server: s.ID, Method: ListTools, Reply: s.Response.withOneMember()})
	}
	return steps, nil
}

// markChanges makes the new and changed tools decisive, or all of them if there are none.
func markChanges(before, after []Step) {
	known := map[[2]string]bool{}
	key := func(server string, t Tool) [2]string {
		definition := t.Definition.Clone()
		_ = definition.Canonicalize() // it has been parsed already
		return [2]string{server, string(definition)}
	}
	for _, step := range before {
		for _, tool := range ParseTools(step.Reply.Result) {
			known[key(step.Server, tool)] = true
		}
	}
	changed := false
	for i := range after {
		step := &after[i]
		for _, tool := range ParseTools(step.Reply.Result) {
			if !known[key(step.Server, tool)] {
				step.Decisive, step.Focus, changed = true, append(step.Focus, tool.Name), true
			}
		}
	}
	for i := range after {
		after[i].Decisive = after[i].Decisive || !changed
	}
}
