package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/home"
	"stockade.example/stockade/internal/store"
)

// completed answers a tab at the end of line, as a completion script would ask.
func completed(t *testing.T, line string) (words string, then cobra.ShellCompDirective) {
	t.Helper()
	var out, diagnostics bytes.Buffer
	Run(append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(line, " ")...), nil, &out, &diagnostics)
	all := strings.Fields(out.String())
	if _, err := fmt.Sscanf(all[len(all)-1], ":%d", &then); err != nil || strings.Contains(diagnostics.String(), "[Error]") {
		t.Fatalf("%q: %s%s", line, &out, &diagnostics)
	}
	return strings.Join(all[:len(all)-1], " "), then
}

func emptyState(t *testing.T) string {
	state := t.TempDir()
	t.Setenv(home.Variable, state)
	t.Setenv(storeVariable, "")
	return state
}

func TestCompletion(t *testing.T) {
	const nothing, anyFile, folders = cobra.ShellCompDirectiveNoFileComp, cobra.ShellCompDirectiveDefault, cobra.ShellCompDirectiveFilterDirs
	state := emptyState(t)
	for _, c := range []struct {
		line, want string
		then       cobra.ShellCompDirective
	}{
		{"sca", "scan", nothing},
		{"help policy v", "validate", nothing},
		{"completion p", "powershell", nothing},
		{"mcp --policy ", "observe balanced strict", anyFile},
		{"mcp --policy ./", "", anyFile},
		{"mcp --name ", "", nothing},
		{"mcp -- ", "", anyFile},
		{"scan ", "", anyFile},
		{"scan --format=s", "sarif", nothing},
		{"scan --fail-on ", "none low medium high critical", nothing},
		{"bench --target stockade:s", "stockade:strict", anyFile},
		{"bench --out ", "", folders},
		{"bench verify ", "", folders},
		{"bench report ", "", anyFile},
		{"bench export ", "", nothing},
		{"bench scanners --scanner sto", "stockade", anyFile},
		{"doctor ", "", nothing},
		{"review approve ", "", nothing},
		{"review deny --store mysql://x ", "", nothing},
		{"pins accept ", "", nothing},
	} {
		if got, then := completed(t, c.line); got != c.want || then != c.then {
			t.Errorf("%q: got %q and %d, want %q and %d", c.line, got, then, c.want, c.then)
		}
	}
	if made, _ := os.ReadDir(state); len(made) > 0 {
		t.Errorf("completion made %v", made)
	}
}

// Values are written out in knownValues, so they could drift from the commands.
func TestCompletedValuesAreInTheHelp(t *testing.T) {
	for key, values := range knownValues() {
		path, flag, isFlag := strings.Cut(key, "--")
		root := rootCommand()
		root.InitDefaultHelpCmd()
		cmd, rest, err := root.Find(strings.Fields(cmp.Or(path, "mcp")))
		if err != nil || len(rest) > 0 || isFlag && cmd.Flag(flag) == nil {
			t.Errorf("there is no %q", key)
		} else if isFlag && flag != "scanner" {
			names, _ := values(cmd, nil, "")
			if i := slices.IndexFunc(names, func(n string) bool {
				n, _, _ = strings.Cut(n, ":")
				return !strings.Contains(cmd.Flag(flag).Usage, n)
			}); i >= 0 {
				t.Errorf("the help of %q does not name %s", key, names[i])
			}
		}
	}
}

func TestCompletionOfWhatWaits(t *testing.T) {
	shared := store.File(filepath.Join(emptyState(t), store.FileName))
	defer shared.Close() //nolint:errcheck // a test's
	book := pin.Book{Store: shared}
	for _, version := range []string{"first", "second"} {
		for _, tool := range []string{"read", "$(reboot)", "two words"} {
			if _, _, err := book.See(pin.Tool("files", tool), pin.Definition{Digest: version}); err != nil {
				t.Fatal(err)
			}
		}
	}
	s, err := session.New(shared).Open("s")
	if err == nil {
		err = s.Sync()
	}
	if err != nil {
		t.Fatal(err)
	}
	standing, err := s.Claim(session.Question{Server: "mail", Tool: "send", Arguments: []byte("{}")}, "call", time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"review approve ":                     standing.ID,
		"review approve " + standing.ID + " ": "",
		"pins accept ":                        "files files/read",
		"pins forget f":                       "files",
	} {
		if got, _ := completed(t, line); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
