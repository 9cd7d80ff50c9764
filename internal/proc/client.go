package proc

import (
	"os"
	"slices"
	"strings"
)

// An ancestor is this process, or one that it descends from.
type ancestor struct {
	id, parent int
	born       uint64 // on a clock of the system's choosing
}

// Client names the program that started this one as its server, looking through
// any wrappers between them. All of that program's servers get the same name,
// and no other's do, on any machine or after its process id is used again.
func Client() string {
	client, ok := findAncestor(os.Getpid())
	if !ok {
		client = ancestor{id: os.Getppid()}
	}
	for range deepest {
		parent, ok := findAncestor(client.parent)
		if !ok || parent.born > client.born { // a younger process has taken its id
			break
		}
		if client = parent; !client.wraps() {
			break
		}
	}
	return client.name()
}

func hostname() string {
	name, _ := os.Hostname() // the start time still tells most clients apart
	return name
}

// A login shell is a person's, and its name starts with a dash.
var launchers = []string{
	"sh", "bash", "dash", "zsh", "ksh", "fish", "cmd", "powershell", "pwsh", "env", "sudo", "timeout", "time",
	"npx", "npm", "npx-cli", "npm-cli", "pnpm", "pnpx", "yarn", "bunx", "uv", "uvx", "pipx",
}

// isLauncher reports whether a command line is that of a program whose job is to start another.
func isLauncher(argv []string) bool {
	if len(argv) == 0 {
		return false
	}
	if strings.HasPrefix(argv[0], "npm ") { // it writes a title over its arguments
		return true
	}
	name := programName(argv[0])
	if name == "node" && len(argv) > 1 {
		name = programName(argv[1])
	}
	return slices.Contains(launchers, name)
}

func programName(path string) string {
	name, _, _ := strings.Cut(path[strings.LastIndexAny(path, `/\`)+1:], ".")
	return strings.ToLower(name)
}
