package clientconfig

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"strings"
)

// Obstacle says why wrapping might break a server that is not Guarded, and what to do, or is empty.
func (s Server) Obstacle() string {
	switch transport, env := strings.ToLower(s.entry.get("type").text), s.entry.get("env"); {
	case s.Fault != "":
		return s.Fault + "; mend the entry"
	case s.URL.Text != "" && s.Command.Text != "":
		return "it has both a command and a URL; remove the one that is not used"
	case s.URL.Text != "":
		return s.remoteObstacle()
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
	case s.searchesRelativePath():
		return "its PATH has a relative folder, from which the guard starts no program; write the command's path"
	case isBareScript(s.Command.Text):
		return "its command is a script with no #! line, which only some clients can start; add one, such as #!/bin/sh"
	case env.holdsTable():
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

// searchesRelativePath reports whether the command may be found through a relative folder in the entry's own PATH.
func (s Server) searchesRelativePath() bool {
	if baseName(s.Command.Text) != s.Command.Text {
		return false
	}
	path, separator := s.entry.get("env").get("PATH").text, ":"
	if strings.Contains(path, ";") || strings.Contains(path, `\`) || runtime.GOOS == "windows" {
		separator = ";"
	}
	// The colon in ${env:PATH} separates nothing.
	path = os.Expand(path, func(string) string { return "/" })
	return slices.ContainsFunc(strings.Split(path, separator), func(dir string) bool {
		return dir != "" && !isAbsolute(dir) && !strings.ContainsAny(dir[:1], "%~")
	})
}

// isBareScript reports whether a command is a text file with no #! line, which the C library hands to a shell.
func isBareScript(command string) bool {
	if runtime.GOOS == "windows" || !strings.Contains(command, "/") {
		return false
	}
	if info, err := os.Stat(command); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(command)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // read only
	start := make([]byte, 128)
	n, _ := f.Read(start)
	return n > 0 && !bytes.HasPrefix(start, []byte("#!")) && bytes.IndexByte(start[:n], 0) < 0
}
