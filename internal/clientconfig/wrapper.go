package clientconfig

import (
	"cmp"
	"os"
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

// Args returns the arguments that come before the server's command.
func (w Wrapper) Args() []string {
	if w.Policy == "" {
		return []string{"mcp", "--name", w.Name, "--"}
	}
	return []string{"mcp", "--policy", w.Policy, "--name", w.Name, "--"}
}

// wrapping is where the parts of a Wrapper are among an entry's arguments.
type wrapping struct {
	flags   map[string]int // the index of each flag's value, or of the flag itself if "=" joins them
	command int
}

// wrapping reads an entry of the form "stockade mcp FLAGS -- COMMAND". Every such flag takes a value.
func (s Server) wrapping() (wrapping, bool) {
	w := wrapping{flags: map[string]int{}}
	if s.Fault != "" || !IsStockade(s.Command.Text) || len(s.Args) == 0 || s.Args[0].Text != "mcp" {
		return w, false
	}
	for i := 1; i+1 < len(s.Args) && strings.HasPrefix(s.Args[i].Text, "--"); i++ {
		flag, _, joined := strings.Cut(s.Args[i].Text, "=")
		if flag == "--" {
			w.command = i + 1
			return w, !slices.ContainsFunc(s.entry.get("args").items[:i+2], func(n node) bool { return n.kind != strictjson.String })
		}
		if !joined {
			i++
		}
		w.flags[flag] = i
	}
	return w, false
}

// Wrapper returns the guard of an entry that has the form that Wrap writes, perhaps with more flags.
func (s Server) Wrapper() (Wrapper, bool) {
	w, ok := s.wrapping()
	program := s.Command.Text
	// The file may have come from another system.
	absolute := strings.IndexAny(program, `/\`) == 0 || strings.Index(program, ":") == 1
	if !ok || !absolute || w.flags["--name"] == 0 {
		return Wrapper{}, false
	}
	value := func(flag string) string {
		if i, given := w.flags[flag]; given {
			return strings.TrimPrefix(s.Args[i].Text, flag+"=")
		}
		return ""
	}
	return Wrapper{program, value("--policy"), value("--name"), s.entry.get("env").get(home.Variable).text}, true
}

// Unwrapped returns s with the command line that its guard starts, if it has a guard.
func (s Server) Unwrapped() Server {
	if w, ok := s.wrapping(); ok {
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

// Obstacle says why wrapping might break a server that is not Guarded, and what to do, or is empty.
func (s Server) Obstacle() string {
	const byHand = "; if it has no login, wrap it by hand with 'stockade mcp --upstream URL'"
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return s.entry.get(key).exists() })
	}
	switch transport, env := strings.ToLower(s.entry.get("type").text), s.entry.get("env"); {
	case s.Fault != "":
		return s.Fault + "; mend the entry"
	case s.URL.Text != "" && s.Command.Text != "":
		return "it has both a command and a URL; remove the one that is not used"
	case s.URL.Text != "" && has("oauth", "auth", "authProviderType", "oauth_resource", "scopes"):
		return "it is remote and has a login, which only its client can do; to guard it, start the client with 'stockade run'"
	case s.URL.Text != "" && (len(s.Headers) > 0 || has("bearer_token_env_var", "env_http_headers", "headersHelper")):
		return "it is remote, and its client fills in its headers" + byHand
	case s.URL.Text != "":
		return "it is remote, and may ask its client to log in" + byHand
	case !slices.Contains([]string{"", "stdio", "local"}, transport):
		return "its type is not stdio, yet it has no URL; mend the entry"
	case s.entry.get("sandboxEnabled").text == "true":
		return "its client runs it in a sandbox, where the guard could keep no log; wrap it by hand, and let it write to the state folder"
	case s.entry.get("dev").get("debug").exists():
		return "its client attaches a debugger to its command; remove dev.debug when you are done"
	case s.entry.get("experimental_environment").text == "remote":
		return "its client starts it on another machine; wrap it by hand with the path of Stockade there"
	case strings.HasPrefix(s.Command.Text, "~"):
		return "its command starts with ~, which the guard would not expand; write the full path"
	case isCommandLine(s.Command.Text):
		return "its command seems to hold arguments, which only some clients split; move them to args"
	case slices.ContainsFunc(env.items, func(n node) bool { return !n.written() }):
		return "its env holds a table; mend the entry"
	}
	return ""
}

// isCommandLine tells "npx -y server" from a path with a space in it.
func isCommandLine(command string) bool {
	first, _, spaced := strings.Cut(command, " ")
	isFile := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.IsDir()
	}
	return spaced && !isFile(command) &&
		(baseName(first) == first || strings.Contains(command, " -") || strings.Contains(command, " /") || strings.Contains(baseName(command), " ") || isFile(first))
}
