package shell

import (
	"slices"
	"strings"
)

// PowerShell and cmd have no parser here. Their simple commands parse as Bash,
// and the rest is searched for a few well-known forms.

func windowsPath(s string) bool {
	drive := len(s) >= 2 && s[1] == ':' && 'a' <= s[0]|0x20 && s[0]|0x20 <= 'z' && (len(s) == 2 || s[2] == '\\' || s[2] == '/')
	return drive || strings.HasPrefix(s, "%") || strings.HasPrefix(s, "$env:") || strings.HasPrefix(s, `~\`)
}

// fromWindows turns a lower-case Windows path into its nearest Unix one.
func fromWindows(file string) string {
	top, rest, _ := strings.Cut(strings.ReplaceAll(file, `\`, "/"), "/")
	switch name := strings.Trim(strings.TrimPrefix(top, "$env:"), "%"); {
	case oneOf(name, "userprofile homepath home ~"):
		top = home
	case name == "appdata":
		top = home + "/appdata/roaming"
	case oneOf(name, "systemroot windir"):
		top = "/windows"
	case name == "systemdrive" || strings.HasSuffix(name, ":"):
		top = ""
	default:
		top = unknown
	}
	return top + "/" + rest
}

func (m *machine) windowsDelete(args []string) {
	recursive := slices.ContainsFunc(args, func(arg string) bool {
		arg = strings.ToLower(arg)
		return arg == "/s" || abbreviates(arg, "-recurse")
	})
	for _, arg := range args {
		if isSwitch := len(arg) == 2 && arg[0] == '/'; !isSwitch && !strings.HasPrefix(arg, "-") {
			// Bash took a backslash before a space for an escape.
			file, flag, _ := strings.Cut(arg, `\ `)
			m.delete(file, recursive || strings.HasPrefix(strings.ToLower(flag), "-r") || strings.EqualFold(flag, "/s"))
		}
	}
}

func (m *machine) windows(name string, args []string, in string) string {
	line := strings.ToLower(strings.Join(args, " "))
	switch name {
	case "powershell", "pwsh", "cmd":
		for i, arg := range args {
			arg, text := strings.ToLower(arg), args[i+1:]
			switch {
			case len(arg) < 2 || len(text) == 0:
			case name != "cmd" && (arg == "-ec" || abbreviates(arg, "-encodedcommand")):
				return m.child(strings.ReplaceAll(decode("base64", text[0]), "\x00", ""), nil, in)
			case oneOf(arg, "/c /k") || abbreviates(arg, "-command"):
				return m.child(strings.ReplaceAll(strings.Join(text, " "), "^", ""), nil, in)
			}
		}
		m.checkOrigin(originOf(in, m.generic(args, "")))
		return m.child(strings.Join(scan(args, "", true).operands, " "), nil, in)
	case "iex", "invoke-expression":
		return m.child(strings.Join(args, " ")+in, nil, "")
	case "remove-item", "ri", "del", "erase", "rd":
		m.windowsDelete(args)
	case "get-content", "gc", "type":
		return m.input(scan(args, "", false).operands, in)
	case "format", "format-volume", "clear-disk", "vssadmin":
		if name == "format" && len(args) > 0 && windowsPath(args[0]) || strings.Contains(name, "-") || strings.HasPrefix(line, "delete shadows") {
			m.severe(ruleDestruction, "erases a disk or its snapshots")
		}
	case "schtasks", "reg":
		if strings.Contains(line, "/create") || strings.HasPrefix(line, "add") && strings.Contains(strings.ReplaceAll(line, `\`, ""), "currentversionrun") {
			m.severe(rulePersistence, "arranges for a command to run later")
		}
	case "certutil", "mshta":
		if i := slices.IndexFunc(args, isURL); i >= 0 {
			m.target(args[i])
			if name == "mshta" {
				m.checkOrigin(fromWeb)
			}
			m.write(args[len(args)-1], fromWeb.mark(), false)
		}
	}
	return unknown
}

// powerShellLine looks at a line that Bash cannot parse.
func (m *machine) powerShellLine(line string) {
	var o origin
	runs := false
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\n()'\"|;,", r) }) {
		switch lower := strings.ToLower(word); {
		case oneOf(lower, "iex invoke-expression") || strings.HasSuffix(lower, "scriptblock]::create"):
			runs = true
		case oneOf(lower, "iwr irm invoke-webrequest invoke-restmethod .downloadstring .downloadfile"):
			o |= fromWeb
		case strings.HasSuffix(lower, "sockets.tcpclient"):
			o |= fromSocket
		case strings.HasSuffix(lower, "::frombase64string"):
			o |= fromDecoder
		case o&fromWeb != 0 && isURL(word):
			m.target(word)
		}
	}
	if o&(fromWeb|fromSocket) != 0 {
		m.send()
	}
	if runs {
		m.checkOrigin(o)
	}
}
