package proc

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

// This file serves Windows, but builds everywhere so that it is tested everywhere.

// maxBatchLine is the longest command line that cmd.exe takes, in UTF-16 units.
const maxBatchLine = 8191

// isBatch reports whether Windows would hand path to cmd.exe. Windows ignores
// trailing dots and spaces in a file name.
func isBatch(path string) bool {
	name := strings.ToLower(strings.TrimRight(path, ". "))
	return strings.HasSuffix(name, ".cmd") || strings.HasSuffix(name, ".bat")
}

// batchLine returns the command line that makes cmd.exe run script with args.
// The usual Windows quoting is not enough: cmd.exe does not know \" and would
// run whatever follows an ampersand.
func batchLine(script string, args []string) (string, error) {
	if strings.ContainsAny(script, "\"\r\n\x00") {
		return "", fmt.Errorf("cannot run %q: its path has a quote or a control character", script)
	}
	words := []string{quoteBatch(script)}
	for i, arg := range args {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", fmt.Errorf("cannot run %q: a batch file cannot take the line break or NUL in argument %d; run the program that it launches instead", script, i+1)
		}
		if arg == "" || strings.ContainsFunc(arg, needsQuotes) {
			arg = quoteBatch(arg)
		}
		words = append(words, arg)
	}
	// /d skips AutoRun commands, /e:on enables the substring syntax that
	// quoteBatch uses, /v:off disarms !name!, and /s strips only the outer quotes.
	line := `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`
	if n := len(utf16.Encode([]rune(line))); n > maxBatchLine {
		return "", fmt.Errorf("cannot run %q: its command line has %d characters and a batch file takes %d; shorten the arguments", script, n, maxBatchLine)
	}
	return line, nil
}

func needsQuotes(r rune) bool {
	plain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !plain && !strings.ContainsRune(`-_./:@+\`, r)
}

// quoteBatch quotes a word for cmd.exe and then for the program behind it.
func quoteBatch(word string) string {
	var b strings.Builder
	b.WriteByte('"')
	slashes := 0
	for _, c := range []byte(word) {
		switch c {
		case '"':
			// A doubled quote leaves cmd.exe inside quotes. Backslashes
			// before a quote are halved by the program.
			b.WriteString(strings.Repeat(`\`, slashes) + `""`)
		case '%':
			// Quotes do not stop %name%. An empty slice of %cd% after each
			// percent sign keeps it from pairing with the next.
			b.WriteString(`%%cd:~,%`)
		default:
			b.WriteByte(c)
		}
		if c == '\\' {
			slashes++
		} else {
			slashes = 0
		}
	}
	return b.String() + strings.Repeat(`\`, slashes) + `"`
}

// essentials are the variables without which Windows programs fail to open a
// socket, find a launcher or write a temporary file.
var essentials = []string{
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PATHEXT",
	"PROCESSOR_ARCHITECTURE", "PROGRAMDATA", "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT",
	"TEMP", "TMP", "USERNAME", "USERPROFILE", "WINDIR",
}

// withEssentials returns env with the essentials that it lacks taken from defaults.
func withEssentials(env, defaults []string) []string {
	name := func(entry string) string {
		key, _, _ := strings.Cut(entry, "=")
		return strings.ToUpper(key)
	}
	env = slices.Clone(env)
	for _, entry := range defaults {
		key := name(entry)
		if slices.Contains(essentials, key) && !slices.ContainsFunc(env, func(e string) bool { return name(e) == key }) {
			env = append(env, entry)
		}
	}
	return env
}
