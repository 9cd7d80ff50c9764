package clientconfig

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"stockade.example/stockade/internal/home"
	"stockade.example/stockade/internal/strictjson"
)

// A Wrapper is the guard that an entry starts in place of its server.
type Wrapper struct {
	Program string // an absolute path
	Policy  string // a preset, an absolute path, or "" for the default
	Name    string
	Home    string // the state folder, or "" for the default
}

const upstreamFlag = "--upstream"

// Args returns the arguments that come before the command or the URL of s.
func (w Wrapper) Args(s Server) []string {
	last := "--"
	if s.URL.Text != "" {
		last = upstreamFlag
	}
	if w.Policy == "" {
		return []string{"mcp", "--name", w.Name, last}
	}
	return []string{"mcp", "--policy", w.Policy, "--name", w.Name, last}
}

// wrapping is where the parts of a Wrapper are among an entry's arguments.
type wrapping struct {
	flags   map[string]int // the index of each flag's value, or of the flag itself if "=" joins them
	command int            // 0 if the server is remote
}

func (w wrapping) value(s Server, flag string) string {
	if i, given := w.flags[flag]; given {
		return strings.TrimPrefix(s.Args[i].Text, flag+"=")
	}
	return ""
}

// wrapping reads an entry of the form "stockade mcp FLAGS -- COMMAND", or
// one that Wrap has made of a URL, which has only flags. Every flag takes a value.
func (s Server) wrapping() (wrapping, bool) {
	w := wrapping{flags: map[string]int{}}
	if s.Fault != "" || !IsStockade(s.Command.Text) || len(s.Args) == 0 || s.Args[0].Text != "mcp" {
		return w, false
	}
	areStrings := func(count int) bool {
		return count <= len(s.Args) && !slices.ContainsFunc(s.entry.get("args").items[:count], func(n node) bool { return n.kind != strictjson.String })
	}
	i := 1
	for ; i < len(s.Args) && strings.HasPrefix(s.Args[i].Text, "--"); i++ {
		flag, _, joined := strings.Cut(s.Args[i].Text, "=")
		if flag == "--" {
			w.command = i + 1
			return w, areStrings(i + 2)
		}
		if !joined {
			i++
		}
		w.flags[flag] = i
	}
	_, _, marked := s.origin()
	// A header that has been added would be lost with the guard, so the entry is then the user's own.
	return w, marked && i == len(s.Args) && areStrings(i) && w.flags[upstreamFlag] > 0 && w.flags["--header"] == 0
}

// Wrapper returns the guard of an entry that has the form that Wrap writes, perhaps with more flags.
func (s Server) Wrapper() (Wrapper, bool) {
	w, ok := s.wrapping()
	program := s.Command.Text
	if !ok || !isAbsolute(program) || w.flags["--name"] == 0 {
		return Wrapper{}, false
	}
	return Wrapper{program, w.value(s, "--policy"), w.value(s, "--name"), s.entry.get("env").get(home.Variable).text}, true
}

// Unwrapped returns s with the command line that its guard starts, or the URL that it dials, if it has a guard.
func (s Server) Unwrapped() Server {
	switch w, ok := s.wrapping(); {
	case !ok:
	case w.command == 0:
		key, _, _ := s.origin()
		s.Command, s.Args, s.URL = Setting{}, nil, Setting{key, w.value(s, upstreamFlag), s.Args[w.flags[upstreamFlag]].Line}
	default:
		s.Command, s.Args = Setting{"command", s.Args[w.command].Text, s.Args[w.command].Line}, s.Args[w.command+1:]
	}
	return s
}

// Guarded reports whether the entry runs "stockade mcp" in any form, even through a shell.
func (s Server) Guarded() bool {
	if IsStockade(s.Command.Text) && len(s.Args) > 0 && s.Args[0].Text == "mcp" {
		return true
	}
	words := strings.Fields(strings.Join(s.CommandLine(), " "))
	for i := 1; i < len(words); i++ {
		if words[i] == "mcp" && strings.TrimSuffix(strings.Trim(baseName(words[i-1]), `"'`), ".exe") == "stockade" {
			return true
		}
	}
	return false
}

// IsStockade reports whether a program is named as ours is.
func IsStockade(program string) bool {
	return strings.HasPrefix(strings.ToLower(baseName(program)), "stockade")
}

// isAbsolute knows every system's form, since the file may have come from another.
func isAbsolute(path string) bool {
	return strings.IndexAny(path, `/\`) == 0 || strings.Index(path, ":") == 1
}

func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// RuleName returns the server's name without what a rule could not match or a client would expand.
func (s Server) RuleName() string {
	return cmp.Or(strings.Map(func(r rune) rune {
		if strings.ContainsRune("/$%", r) || unicode.IsControl(r) {
			return '-'
		}
		return r
	}, s.Name), "unnamed")
}
