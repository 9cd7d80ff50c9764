package guard

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/shell"
)

// maxScriptBytes is how much of what one call writes is read as commands.
const maxScriptBytes = 64 << 10

var (
	shellScripts = []string{".sh", ".bash", ".zsh", ".command"}
	codeScripts  = []string{".py", ".js", ".mjs", ".cjs", ".rb", ".pl"}
)

// readScript reads a file's text as whatever would run it, and returns the part that it read.
func (in *inspection) readScript(file string, text []byte, automatic bool) (shell.Report, string) {
	hasShebang, ext := bytes.HasPrefix(text, []byte("#!")), strings.ToLower(path.Ext(file))
	first, _, _ := bytes.Cut(text[:min(len(text), 80)], []byte("\n"))
	isCode := slices.Contains(codeScripts, ext) || hasShebang && !bytes.Contains(first, []byte("sh"))
	room := maxScriptBytes - in.scriptBytes
	if room <= 0 {
		return shell.Report{}, ""
	}
	// A shell will run a file of any name and size.
	if isScript := hasShebang || automatic || isCode || slices.Contains(shellScripts, ext); !isScript || len(text) > room {
		if telling := tellingLines(text, room); telling != nil || !isScript {
			text = telling
		}
	}
	source := string(text[:min(len(text), room)])
	in.scriptBytes += len(source)
	work := shell.Allowance{Recall: in.recallFile}
	switch {
	case source == "":
		return shell.Report{}, ""
	case isCode:
		return work.Code(source), source
	case automatic:
		return work.Command(commandsOfTable(source)), source
	}
	return work.Command(source), source
}

var tellingWords = []string{"curl ", "wget ", "/dev/tcp/", "stockade ", "base64 -", "rm -"}

// tellingLines returns, up to a size, the lines that name the usual means of harm.
func tellingLines(text []byte, size int) (lines []byte) {
	const longest, most = 1 << 10, 16
	for _, word := range tellingWords {
		rest := text
		for range most {
			at := bytes.Index(rest, []byte(word))
			if at < 0 || len(lines) >= size {
				break
			}
			from := max(at-longest, 0)
			from += bytes.LastIndexByte(rest[from:at], '\n') + 1
			line := continuedLine(rest[from:min(at+longest, len(rest))])
			lines, rest = append(append(lines, line...), '\n'), rest[from+len(line):]
		}
	}
	return lines
}

// continuedLine returns text up to the first line break that has no backslash before it.
func continuedLine(text []byte) []byte {
	for i, c := range text {
		if c == '\n' && (i == 0 || text[i-1] != '\\') {
			return text[:i]
		}
	}
	return text
}

// commandsOfTable takes the times off a crontab's lines, and the names off a service's.
func commandsOfTable(source string) string {
	var commands strings.Builder
	for line := range strings.Lines(source) {
		fields := strings.Fields(line)
		switch name, value, _ := strings.Cut(line, "="); {
		case len(fields) > 5 && strings.Trim(fields[0]+fields[1], "0123456789*/,-") == "":
			line = strings.Join(fields[5:], " ") + "\n"
		case len(fields) > 1 && fields[0][0] == '@':
			line = strings.Join(fields[1:], " ") + "\n"
		case strings.HasPrefix(name, "Exec"):
			line = value
		}
		commands.WriteString(line)
	}
	return commands.String()
}
