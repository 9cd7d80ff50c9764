package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"stockade.example/stockade/internal/testkit"
)

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	if cmd.Hidden {
		return
	}
	visit(cmd)
	for _, c := range cmd.Commands() {
		eachCommand(c, visit)
	}
}

// invocations returns the arguments of each call of stockade in a shell script.
func invocations(script string) ([][]string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	var all [][]string
	syntax.Walk(file, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "stockade" {
			var args []string
			for _, word := range call.Args[1:] {
				// A variable may stand for any number of words, so it is left out unless a flag needs it.
				text, _ := expand.Literal(nil, word)
				if text != "" || len(args) > 0 && strings.HasPrefix(args[len(args)-1], "--") {
					args = append(args, text)
				}
			}
			all = append(all, args)
		}
		return true
	})
	return all, nil
}

// accepts checks a command line's command, flags and number of arguments, and returns the command.
func accepts(t *testing.T, where string, args []string) string {
	t.Helper()
	root := rootCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	cmd, rest, err := root.Find(args)
	if err == nil {
		cmd.InitDefaultHelpFlag()
		err = cmd.ParseFlags(rest)
	}
	if err == nil {
		err = cmd.ValidateArgs(cmd.Flags().Args())
	}
	if err != nil {
		t.Errorf("%s: stockade %s: %v", where, strings.Join(args, " "), err)
	}
	return cmd.CommandPath()
}

func TestEveryCommandHasAnExampleOfItself(t *testing.T) {
	eachCommand(rootCommand(), func(cmd *cobra.Command) {
		path := cmd.CommandPath()
		examples, err := invocations(cmd.Example)
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		shown := false
		for _, args := range examples {
			shown = strings.HasPrefix(accepts(t, "the help of "+path, args), path) || shown
		}
		if !shown {
			t.Errorf("the help of %s has no example of it", path)
		}
	})
}

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

func TestDocumentedCommandsExist(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, page := range append(pages, filepath.Join(testkit.Root(), "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range shellBlock.FindAllSubmatch(text, -1) {
			calls, err := invocations(string(block[1]))
			if err != nil {
				t.Errorf("%s: %v", page, err)
			}
			for _, args := range calls {
				if !slices.ContainsFunc(args, isOptional) {
					accepts(t, filepath.Base(page), args)
					checked++
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no command was found in the docs")
	}
}

// isOptional reports whether a word is part of a synopsis, as [FILE] is.
func isOptional(word string) bool { return strings.HasPrefix(word, "[") }
