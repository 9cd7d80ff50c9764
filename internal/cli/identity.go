package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	launchers = []string{"npx", "uvx", "uv", "pipx", "bunx", "pnpm", "dlx", "node", "python", "python3", "deno", "bun", "run", "cmd", "c"}
	// These lend their name to any server, so what they are told to run is part of its identity.
	runners    = []string{"sh", "bash", "zsh", "env", "pwsh", "powershell", "java", "dotnet", "go", "ruby", "php", "tsx", "mcp-remote"}
	containers = []string{"docker", "podman"}
)

// identify picks a server's name from its command line, and the identity that
// its pins are kept under. The name that a server gives itself would let it
// choose its own rules and pins.
func identify(argv []string) (name, identity string) {
	var sources []string
	for i, arg := range argv {
		stem := stemOf(arg)
		if stem == "" || strings.HasPrefix(arg, "-") || slices.Contains(launchers, stem) {
			continue
		}
		name, sources = stem, []string{sourceOf(arg, i == 0)}
		if rest := operands(argv[i+1:]); slices.Contains(containers, name) {
			sources = rest // only a table of its flags could say which one is the image
		} else if slices.Contains(runners, name) {
			sources = rest[:min(len(rest), 1)]
		}
		break
	}
	if name == "" {
		name, sources = filepath.Base(argv[0]), operands(argv[1:])
	}
	sum := sha256.Sum256([]byte(strings.Join(sources, "\x00")))
	return name, fmt.Sprintf("%s@%x", name, sum[:4])
}

func stemOf(arg string) string {
	name := filepath.Base(arg)
	if i := strings.IndexAny(name, "@<>"); i >= 0 {
		name = name[:i]
	}
	name, _, _ = strings.Cut(name, "==")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// operands returns the sources of the arguments that are neither flags, settings nor launchers.
func operands(args []string) (sources []string) {
	for _, arg := range args {
		setting := strings.Contains(arg, "=") && !strings.ContainsAny(arg, " ?")
		if !strings.HasPrefix(arg, "-") && !setting && !slices.Contains(launchers, arg) {
			sources = append(sources, sourceOf(arg, false))
		}
	}
	return sources
}

// sourceOf returns the absolute path of a file or folder, or else a package's
// name without its version, so that an upgrade meets the old pins.
func sourceOf(arg string, program bool) string {
	info, err := os.Stat(arg)
	// A bare program is looked for on PATH, and a bare folder may share a package's name by chance.
	if bare := filepath.Base(arg) == arg && arg != "."; err == nil && (!bare || !program && !info.IsDir()) {
		if path, err := filepath.Abs(arg); err == nil {
			return path
		}
	}
	if strings.Contains(arg, " ") {
		return arg // a script
	}
	last := strings.LastIndexByte(arg, '/') + 1
	if i := strings.IndexAny(arg[last:], "@=<>:"); i > 0 {
		return arg[:last+i]
	}
	return arg
}
