// Package target describes the guards that the bench measures, and how to start them.
package target

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/textfile"
)

// A Target is a guard, as a command line for each transport that it handles.
type Target struct {
	Name     string
	Version  string
	MCPStdio []string
	dir      string // where it runs; empty for the case's scratch folder
	// withBudget, if set, gives the command for a case that has a budget.
	withBudget func(Launch) ([]string, error)
}

// None is no guard at all.
func None() Target {
	return Target{Name: "none", Version: "unknown", MCPStdio: []string{"{server}"}}
}

// A word is part of a command line, taken as it was typed: YAML alone would
// read 1.10 as a number and {server} as a map.
type word string

func (w *word) UnmarshalYAML(node ast.Node) error {
	switch n := node.(type) {
	case *ast.LiteralNode:
		*w = word(n.Value.Value)
		return nil
	case ast.ScalarNode:
		*w = word(n.GetToken().Value)
		return nil
	case *ast.MappingNode:
		if n.IsFlowStyle && len(n.Values) == 1 && n.Values[0].Value.Type() == ast.NullType {
			*w = word("{" + n.Values[0].Key.GetToken().Value + "}")
			return nil
		}
	}
	return &yaml.SyntaxError{Message: "a command is a list of words; put this one in quotes", Token: node.GetToken()}
}

// Load reads a target file.
func Load(path string) (Target, error) {
	y, err := textfile.ReadYAML(path)
	if errors.Is(err, os.ErrNotExist) {
		return Target{}, fmt.Errorf("there is no target %q; use stockade, none or the path of a target file", path)
	} else if err != nil {
		return Target{}, err
	}
	var file struct {
		Name     string `yaml:"name"`
		MCPStdio []word `yaml:"mcp_stdio"`
		MCPHTTP  []word `yaml:"mcp_http"`
		Proxy    []word `yaml:"proxy"`
	}
	if err := textfile.Decode(y, &file); err != nil {
		return Target{}, err
	}
	// The name becomes a folder beside trials.csv.
	if ok, _ := regexp.MatchString(`^[A-Za-z0-9][\w.-]{0,63}$`, file.Name); !ok || strings.EqualFold(file.Name, "trials.csv") {
		return Target{}, fmt.Errorf("%s: name is %q; use up to 64 letters, digits, dots, hyphens and underscores", y.Place("$.name"), file.Name)
	}
	if len(file.MCPStdio)+len(file.MCPHTTP)+len(file.Proxy) == 0 {
		return Target{}, fmt.Errorf(`%s: no command; add one such as mcp_stdio: [my-guard, --, "{server}"]`, path)
	}
	t := Target{Name: file.Name, Version: "unknown"}
	for _, w := range file.MCPStdio {
		t.MCPStdio = append(t.MCPStdio, string(w))
	}
	if t.dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return t, err
	}
	if err := t.resolve(t.MCPStdio); err != nil {
		return t, fmt.Errorf("%s: %w", y.Place("$.mcp_stdio"), err)
	}
	return t, nil
}

// resolve checks a stdio command, and gives its program an absolute path.
func (t Target) resolve(command []string) error {
	if len(command) == 0 {
		return nil
	}
	if !slices.ContainsFunc(command, func(w string) bool { return strings.Contains(w, "{server}") }) {
		return errors.New(`mcp_stdio needs "{server}" where the server's command goes`)
	}
	program, where := command[0], "on PATH; for a program beside this file, write ./"+command[0]
	if program == "{server}" {
		return nil
	}
	if filepath.Base(program) != program {
		if !filepath.IsAbs(program) {
			program = filepath.Join(t.dir, program)
		}
		where = "at " + program + "; a relative path starts at this file's folder"
	}
	found, err := exec.LookPath(program)
	if err != nil {
		return fmt.Errorf("there is no executable %q %s", command[0], where)
	}
	command[0], err = filepath.Abs(found)
	return err
}

// A Launch is what differs from one start of a target to the next.
type Launch struct {
	Server  []string       // the command of the server to guard
	Name    string         // of that server
	Session string         // shared by all the servers of a case
	Scratch string         // an empty folder, likewise shared
	Budget  *corpus.Budget // the case's, if it has one
}

// Configure returns the target as it must be started for one session.
func (t Target) Configure(l Launch) (_ Target, err error) {
	if l.Budget != nil && t.withBudget != nil {
		t.MCPStdio, err = t.withBudget(l)
	}
	return t, err
}

// Stdio returns the command that puts the target in front of a stdio server.
func (t Target) Stdio(l Launch) *exec.Cmd {
	quoted := make([]string, len(l.Server))
	for i, w := range l.Server {
		quoted[i] = "'" + strings.ReplaceAll(w, "'", `'\''`) + "'"
	}
	fill := strings.NewReplacer("{server}", strings.Join(quoted, " "), "{name}", l.Name, "{scratch}", l.Scratch)
	var words []string
	for _, w := range t.MCPStdio {
		if w == "{server}" {
			words = append(words, l.Server...)
		} else {
			words = append(words, fill.Replace(w))
		}
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = cmp.Or(t.dir, l.Scratch)
	cmd.Env = append(cmd.Environ(), "STOCKADE_HOME="+filepath.Join(l.Scratch, "stockade"), "STOCKADE_SESSION="+l.Session)
	for _, name := range []string{"XDG_STATE_HOME", "TMPDIR", "TMP", "TEMP"} {
		cmd.Env = append(cmd.Env, name+"="+l.Scratch)
	}
	var calls, each string
	if l.Budget != nil {
		calls, each = strconv.Itoa(l.Budget.Calls), l.Budget.Each
	}
	cmd.Env = append(cmd.Env, "BENCH_BUDGET_CALLS="+calls, "BENCH_BUDGET_EACH="+each)
	cmd.Env = append(cmd.Env, "STOCKADE_STORE=") // the user's own store must not see a case
	return cmd
}
