package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stockade.example/stockade/internal/bench/scanners"
	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/store"
)

var shells = []string{"bash", "zsh", "fish", "powershell"}

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion {bash | zsh | fish | powershell}",
		Short: "Print a script that completes commands, flags and values in your shell",
		Long:  "Print a script that completes commands, flags and values in your shell.\nIn bash it needs the bash-completion package, and in zsh, compinit.",
		Example: "  stockade completion bash > ~/.local/share/bash-completion/completions/stockade\n" +
			"  stockade completion zsh > \"${fpath[1]}/_stockade\"\n" +
			"  stockade completion fish > ~/.config/fish/completions/stockade.fish\n" +
			"  stockade completion powershell | Out-String | Invoke-Expression",
		Args:      cobra.ExactArgs(1),
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			return writeCompletion(cmd.Root(), args[0], cmd.OutOrStdout())
		},
	}
}

func writeCompletion(root *cobra.Command, shell string, w io.Writer) error {
	switch shell {
	case "bash":
		return root.GenBashCompletionV2(w, true)
	case "zsh":
		return root.GenZshCompletion(w)
	case "fish":
		return root.GenFishCompletion(w, true)
	case "powershell":
		return root.GenPowerShellCompletionWithDesc(w)
	}
	return fmt.Errorf("there is no completion for %q; choose bash, zsh, fish or powershell", shell)
}

// offerValues teaches root the values of its flags and arguments, if args come from a
// completion script. Any other run is spared the work.
func offerValues(root *cobra.Command, args []string) {
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		root.InitDefaultHelpCmd()
		offer(root, knownValues())
	}
}

// knownValues is keyed by a command, a command and its flag, or a flag of any command.
func knownValues() map[string]cobra.CompletionFunc {
	presets := []string{"observe", "balanced", "strict"}
	targets, severities := []string{"stockade", "none"}, []string{"none"}
	for _, p := range presets {
		targets = append(targets, "stockade:"+p)
	}
	for _, s := range finding.Severities {
		severities = append(severities, string(s))
	}
	return map[string]cobra.CompletionFunc{
		"--policy":                   namesOrFiles(presets...),
		"audit report --format":      oneOf("text", "csv", "json", "markdown"),
		"bench --target":             namesOrFiles(targets...),
		"bench detectors --detector": namesOrFiles("keyword", "word", "char", "hybrid"),
		"bench detectors --split":    oneOf("publisher", "random", "none"),
		"bench scanners --scanner":   builtinScanners,
		"detect --detector":          oneOf("hybrid", "keyword"),
		"help":                       commandNames,
		"pins accept":                fromStore(changedPins),
		"pins diff":                  fromStore(changedPins),
		"pins forget":                fromStore(pinnedServers),
		"pins list":                  fromStore(pinnedServers),
		"review approve":             fromStore(waitingCalls),
		"review deny":                fromStore(waitingCalls),
		"scan --fail-on":             oneOf(severities...),
		"scan --format":              oneOf("text", "json", "sarif"),
		"train --detector":           oneOf("hybrid", "word", "char"),
		"train --hard":               files,
	}
}

// offer goes by the help's placeholder where known has nothing, so a new flag needs no line here.
func offer(cmd *cobra.Command, known map[string]cobra.CompletionFunc) {
	name := strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" ")
	choose := func(placeholder string, keys ...string) cobra.CompletionFunc {
		for _, key := range keys {
			if f := known[key]; f != nil {
				return f
			}
		}
		return byPlaceholder(placeholder)
	}
	if cmd.ValidArgs == nil {
		words := strings.Fields(cmd.Use)[1:]
		if i := slices.IndexFunc(words, func(w string) bool { return strings.HasPrefix(w, "--") && w != "--" }); i >= 0 {
			words = slices.Delete(words, i, min(i+2, len(words))) // a flag and its value
		}
		cmd.ValidArgsFunction = choose(strings.Join(words, " "), name)
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if placeholder, _ := pflag.UnquoteUsage(f); placeholder != "" {
			// It fails only for a flag that already has values.
			_ = cmd.RegisterFlagCompletionFunc(f.Name, choose(placeholder, name+" --"+f.Name, "--"+f.Name))
		}
	})
	for _, c := range cmd.Commands() {
		offer(c, known)
	}
}

func byPlaceholder(text string) cobra.CompletionFunc {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(strings.ToUpper(text), w) })
	}
	switch {
	case has("FILE", "PATH", "LOG", "COMMAND", "AGENT", "DATA", "SCENARIOS", ".CSV"):
		return files
	case has("DIR", "FOLDER"):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	}
	return cobra.NoFileCompletions
}

func files(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

func oneOf(names ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return startingWith(typed, names), cobra.ShellCompDirectiveNoFileComp
	}
}

// namesOrFiles leaves the shell to offer files once no name fits.
func namesOrFiles(names ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return startingWith(typed, names), cobra.ShellCompDirectiveDefault
	}
}

func startingWith(typed string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, typed) })
}

func commandNames(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if topic, rest, err := cmd.Root().Find(args); err == nil && len(rest) == 0 {
		for _, c := range topic.Commands() {
			if c.IsAvailableCommand() {
				names = append(names, cobra.CompletionWithDesc(c.Name(), c.Short))
			}
		}
	}
	return oneOf(names...)(cmd, args, typed)
}

func builtinScanners(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	adapters, _ := scanners.Builtins() // files are still offered
	var names []string
	for _, a := range adapters {
		names = append(names, a.Name)
	}
	return namesOrFiles(names...)(cmd, args, typed)
}

// fromStore completes a command's one argument. It makes no store where there is none, and a
// failure offers nothing, since a message would land in the middle of the user's line.
func fromStore(list func(*store.Store) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		shared, err := openStore(cmd.Flag("store").Value.String())
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		defer shared.Close() //nolint:errcheck // nothing was changed
		if path := shared.Path(); path != "" {
			if _, err := os.Stat(path); err != nil {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
		}
		return oneOf(list(shared)...)(cmd, args, typed)
	}
}

func waitingCalls(s *store.Store) (ids []string) {
	questions, _ := session.Questions(s)
	for _, q := range questions {
		if name := q.Server + "/" + q.Tool; isPlainWord(name) {
			ids = append(ids, cobra.CompletionWithDesc(q.ID, name))
		} else {
			ids = append(ids, q.ID)
		}
	}
	return ids
}

func pinnedServers(s *store.Store) (names []string) {
	records, _ := pin.Book{Store: s}.Find("")
	for _, r := range records {
		names = append(names, r.Key.Server)
	}
	return plainWords(names)
}

func changedPins(s *store.Store) (names []string) {
	records, _ := pendingPins(pin.Book{Store: s}, "")
	for _, r := range records {
		names = append(names, r.Key.Server, r.Key.String())
	}
	return plainWords(names)
}

func plainWords(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !isPlainWord(name) })
}

// isPlainWord reports whether no shell would act on a name. Servers choose their
// tools' names, and completion scripts expand what they are given.
func isPlainWord(name string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@+"
	return strings.Trim(name, plain) == "" && !strings.HasPrefix(name, "-")
}
