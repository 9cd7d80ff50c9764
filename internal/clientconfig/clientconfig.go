// Package clientconfig reads and edits the files in which MCP clients list their servers: those of Claude
// Desktop, Claude Code, Cursor, VS Code, Windsurf, Gemini CLI and Codex. It expands no variable and starts nothing.
package clientconfig

import (
	"errors"
	"iter"
	"slices"

	"stockade.example/stockade/internal/jsonc"
	"stockade.example/stockade/internal/strictjson"
)

// ErrNotConfig reports a well-formed file with no place for servers.
var ErrNotConfig = errors.New("it has no mcpServers, servers or mcp_servers")

// A Server is one entry of a file.
type Server struct {
	Name string
	// Keys lead from the top of the file to the entry.
	Keys []string
	Line int
	// A local server has a Command, and a remote one a URL.
	Command, URL       Setting
	Args, Env, Headers []Setting
	Disabled           bool
	// Fault says why the entry could not be understood, or is empty.
	Fault string

	entry        node
	oddlySpelled bool
}

// CommandLine returns the command and its arguments.
func (s Server) CommandLine() []string {
	words := []string{s.Command.Text}
	for _, arg := range s.Args {
		words = append(words, arg.Text)
	}
	return words
}

// A Setting is one value, as it is written. An argument has no Name.
type Setting struct {
	Name, Text string
	Line       int
}

// FromJSON returns the servers of a JSON file, in order.
func FromJSON(root jsonc.Value) ([]Server, error) { return servers(root, jsonPlace) }

func jsonPlace(v jsonc.Value) place {
	name, start, end := v.Offsets()
	return place{key: name, name: name, start: start, end: end}
}

// A value is what the two syntaxes have in common. Its zero value is absent.
type value[V any] interface {
	Kind() strictjson.Kind
	Line() int
	Text() string
	Get(names ...string) V
	Members() iter.Seq2[string, V]
	Elements() iter.Seq[V]
}

func servers[V value[V]](root V, placeOf func(V) place) ([]Server, error) {
	var all []Server
	found := false
	add := func(table V, keys ...string) {
		found = found || table.Kind() == strictjson.Object
		for name, entry := range table.Members() {
			s := server(entry, append(slices.Clip(keys), name))
			s.entry = outline(name, entry, placeOf)
			all = append(all, s)
		}
	}
	for _, keys := range [][]string{{"mcpServers"}, {"servers"}, {"mcp", "servers"}, {"mcp.servers"}, {"mcp_servers"}} {
		add(root.Get(keys...), keys...)
	}
	for folder, project := range root.Get("projects").Members() {
		add(project.Get("mcpServers"), "projects", folder, "mcpServers")
	}
	if !found {
		return nil, ErrNotConfig
	}
	slices.SortStableFunc(all, func(a, b Server) int { return a.Line - b.Line })
	return all, nil
}

func server[V value[V]](entry V, keys []string) Server {
	s := Server{Name: keys[len(keys)-1], Keys: keys, Line: entry.Line()}
	s.Disabled = entry.Get("disabled").Text() == "true" || entry.Get("enabled").Text() == "false"
	want := func(key string, kind strictjson.Kind, called string) V {
		v := entry.Get(key)
		if k := v.Kind(); k != kind && k != strictjson.Absent && k != strictjson.Null {
			s.Fault = key + " is not " + called
		}
		return v
	}
	table := func(key string) (all []Setting) {
		for name, v := range want(key, strictjson.Object, "a map of names to values").Members() {
			all = append(all, Setting{name, v.Text(), v.Line()})
		}
		return all
	}
	command := want("command", strictjson.String, "a string")
	s.Command = Setting{"command", command.Text(), command.Line()}
	for _, key := range urlKeys {
		if v := want(key, strictjson.String, "a string"); v.Text() != "" {
			s.URL = Setting{key, v.Text(), v.Line()}
		}
	}
	for v := range want("args", strictjson.Array, "a list").Elements() {
		s.Args = append(s.Args, Setting{"", v.Text(), v.Line()})
	}
	s.Env, s.Headers = table("env"), append(table("headers"), table("http_headers")...)
	if s.Fault == "" && s.Command.Text == "" && s.URL.Text == "" {
		s.Fault = "it has neither a command nor a URL"
	}
	return s
}
