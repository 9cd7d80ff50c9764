package shell

import (
	"bytes"
	"compress/gzip"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (m *machine) print(name string, args []string) string {
	switch name {
	case "pwd":
		return strings.Join(m.lookup("PWD"), "") + "\n"
	case "which":
		return unknown + "/" + scan(args, "", false).first() + "\n"
	case "printf":
		if len(args) > 2 && args[0] == "-v" {
			m.set(args[1], m.printf(args[2], args[3:]))
			return ""
		}
		if len(args) > 0 && args[0] == "--" {
			args = args[1:]
		}
		if len(args) == 0 {
			return ""
		}
		return m.printf(args[0], args[1:])
	}
	end := "\n"
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		args = args[1:]
	}
	return unescape(strings.Join(args, " ")) + end // many shells need no -e
}

func (m *machine) printf(format string, args []string) string {
	var out strings.Builder
	for {
		m.spend(1, len(format))
		left := len(args)
		for rest := format; rest != ""; {
			var text string
			text, rest, _ = strings.Cut(rest, "%")
			out.WriteString(unescape(text))
			if rest = strings.TrimLeft(rest, "-+ #.0123456789"); rest == "" {
				break
			}
			if rest[0] == '%' {
				out.WriteByte('%')
			} else if len(args) > 0 {
				if rest[0] == 'b' {
					out.WriteString(unescape(args[0]))
				} else {
					out.WriteString(args[0])
				}
				args = args[1:]
			}
			rest = rest[1:]
		}
		if len(args) == 0 || len(args) == left {
			return out.String()
		}
	}
}

// unescape decodes the backslash escapes of $'...', printf and most languages.
func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var out []byte
	for i := 0; i < len(s); i++ {
		if s[i] != '\\' || i+1 == len(s) {
			out = append(out, s[i])
			continue
		}
		c, start, width, base := s[i+1], i+2, 0, 16
		switch {
		case c == 'x':
			width = 2
		case c == 'u':
			width = 4
		case c == 'U':
			width = 8
		case c == '0' && strings.HasPrefix(s[i+2:], "1"):
			width, base = 3, 8 // echo's \0NNN
		case '0' <= c && c <= '7':
			start, width, base = i+1, 3, 8
		}
		end := start
		for end < min(start+width, len(s)) && strings.IndexByte("0123456789abcdefABCDEF"[:8+(base-8)*14/8], s[end]) >= 0 {
			end++
		}
		if end > start {
			n, _ := strconv.ParseUint(s[start:end], base, 32)
			if width > 3 {
				out = append(out, string(rune(n))...)
			} else {
				out = append(out, byte(n))
			}
			i = end - 1
		} else if k := strings.IndexByte(`ntr\'"`, c); k >= 0 {
			out = append(out, "\n\t\r\\'\""[k])
			i++
		} else {
			out = append(out, '\\')
		}
	}
	return string(out)
}

// filter judges a program that prints its files or its input, and works out the result where it can.
func (m *machine) filter(name string, args []string, in string) string {
	var a arguments
	switch name {
	case "tr":
		return m.translate(scan(args, "", false), in)
	case "grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "gawk", "jq", "yq":
		return m.search(name, args, in)
	case "tar", "zip", "7z":
		return m.archive(name, args, in)
	case "openssl":
		a = scan(args, "-in -out -connect -key -inkey -keyout -cert -CAfile -CAkey -signkey -sign", false)
		if host, ok := a.value("-connect"); ok {
			m.target(host)
			m.send(in)
			return fromSocket.mark()
		}
		a.operands = nil
		if file, ok := a.value("-in"); ok {
			a.operands = []string{file}
		}
	default:
		a = scan(args, "", false)
	}
	text := m.input(a.operands, in)
	m.spend(0, len(text)/4)
	switch decodes := a.has("-d -D --decode --decompress"); {
	case oneOf(name, "base64 base32 openssl") && decodes, name == "xxd" && a.has("-r"):
		return decode(name, text)
	case name == "gunzip", name == "zcat", name == "gzip" && decodes:
		return m.gunzip(text)
	case name == "rev" && known(untag(text)):
		lines := strings.Split(untag(text), "\n")
		for i, line := range lines {
			runes := []rune(line)
			slices.Reverse(runes)
			lines[i] = string(runes)
		}
		return decodedTag + strings.Join(lines, "\n")
	case oneOf(name, "cat tac head tail sort uniq less more"):
		return text
	}
	return originOf(text).mark()
}

func decode(name, text string) string {
	digits := strings.TrimRight(strings.Join(strings.Fields(untag(text)), ""), "=")
	decoder := base64.RawStdEncoding.DecodeString
	switch name {
	case "base32":
		decoder = base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString
	case "xxd":
		decoder = hex.DecodeString
	}
	data, err := decoder(digits)
	if err != nil || len(data) == 0 {
		return (originOf(text) | fromDecoder).mark()
	}
	return decodedTag + string(data)
}

func (m *machine) gunzip(text string) string {
	var out bytes.Buffer
	if strings.HasPrefix(text, decodedTag+"\x1f\x8b") {
		m.spend(64, 0)
		if reader, err := gzip.NewReader(strings.NewReader(untag(text))); err == nil {
			if _, err := out.ReadFrom(io.LimitReader(reader, maxSyntax)); err == nil {
				m.spend(0, out.Len())
				return decodedTag + out.String()
			}
		}
	}
	return originOf(text).mark()
}

// translate works out tr.
func (m *machine) translate(a arguments, in string) string {
	sets := strings.Join(a.operands, "")
	if !known(in) || !known(sets) || strings.Contains(sets, "[:") || len(sets) > 256 || a.has("-c -C -s") {
		return originOf(in).mark()
	}
	m.spend(4, len(in))
	from, to := characters(a.first()), characters(strings.Join(a.rest(), ""))
	out := make([]byte, 0, len(in))
	for _, c := range []byte(in) {
		if i := bytes.IndexByte(from, c); i < 0 {
			out = append(out, c)
		} else if len(to) > 0 {
			out = append(out, to[min(i, len(to)-1)])
		}
	}
	return string(out)
}

// characters spells out the ranges in one of tr's sets.
func characters(set string) (all []byte) {
	set = unescape(set)
	for i := 0; i < len(set) && len(all) < 256; i++ {
		if i+2 >= len(set) || set[i+1] != '-' {
			all = append(all, set[i])
			continue
		}
		for c := int(set[i]); c <= int(set[i+2]); c++ {
			all = append(all, byte(c))
		}
		i += 2
	}
	return all
}

// search judges the programs whose first operand is a pattern or a script.
func (m *machine) search(name string, args []string, in string) string {
	valued := "-e -f -A -B -C -m -g -t --regexp --include --exclude --exclude-dir --glob"
	switch name {
	case "awk", "gawk":
		valued = "-f -F -v"
	case "jq", "yq":
		valued = "-f"
	}
	a := scan(args, valued, false)
	files := a.operands
	if !a.has("-e -f --regexp") || valued == "-f" && !a.has("-f") {
		files = a.rest()
	}
	if strings.HasSuffix(name, "awk") && containsAny(a.first(), "system", "/inet/") {
		m.code(a.first())
	}
	if name == "sed" && a.has("-i --in-place") {
		for _, file := range files {
			m.write(file, "", true)
		}
		return ""
	}
	if strings.HasSuffix(name, "grep") && a.has("-q -c -l -L") {
		return unknown
	}
	text := m.input(files, in)
	if strings.HasSuffix(name, "grep") && len(files) == 0 {
		return text // some of these lines
	}
	if key := strings.Trim(a.first(), "^="); originOf(text) == fromPrivate && len(key) > 2 && syntax.ValidName(key) {
		return (fromPrivate | fromSecretVar).mark() // one named setting
	}
	return originOf(text).mark()
}

func (m *machine) archive(name string, args []string, in string) string {
	if name == "tar" && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args = slices.Concat([]string{"-" + args[0]}, args[1:])
	}
	a := scan(args, "-f -C --file --directory --exclude", false)
	file, _ := a.value("-f --file")
	if name == "7z" {
		a.operands = a.rest()
	}
	if name != "tar" {
		file, a.operands = a.first(), a.rest()
	} else if !a.has("-c -r -u --create") {
		return originOf(in).mark()
	}
	dir, _ := a.value("-C --directory")
	var o origin
	for _, member := range a.operands {
		o |= originOf(m.read(resolve(dir, member)))
	}
	if file != "" && file != "-" {
		m.write(file, o.mark(), false)
	}
	return o.mark()
}
