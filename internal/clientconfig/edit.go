package clientconfig

import (
	"fmt"
	"strings"

	"stockade.example/stockade/internal/strictjson"
)

// Each way of adding here has a way of removing that gives back the same bytes.

const blanks = " \t\r\n"

// quote writes a string in the form that JSON and TOML share.
func quote(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, ", ")
}

func (d *Document) raw(n node) string { return d.text[n.start:n.end] }

func replace(n node, text string) edit { return edit{n.start, n.end, text} }

func insert(at int, text string) edit { return edit{at, at, text} }

// key writes a name that needs no quotes in TOML.
func (d *Document) key(name string) string {
	if d.syntax == TOML {
		return name
	}
	return quote(name)
}

// rename gives a member another name and value, and keeps what stands between the two.
func (d *Document) rename(n node, name, value string) edit {
	if gap, plain := strings.CutPrefix(d.text[n.name:n.start], d.key(n.label)); plain {
		return edit{n.name, n.end, d.key(name) + gap + value}
	}
	return edit{n.name, n.end, d.pair(name, value)}
}

// pair writes a member whose name needs no quotes in TOML.
func (d *Document) pair(name, value string) string {
	if d.syntax == TOML {
		return name + " = " + value
	}
	return quote(name) + ": " + value
}

func (d *Document) skipBlanks(at int) int {
	return len(d.text) - len(strings.TrimLeft(d.text[at:], blanks))
}

// skipTrivia passes over blanks and comments.
func (d *Document) skipTrivia(at int) int {
	for {
		at = d.skipBlanks(at)
		switch rest := d.text[at:]; {
		case d.syntax == TOML && strings.HasPrefix(rest, "#"), d.syntax == JSON && strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			at += len(comment)
		case d.syntax == JSON && strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			at += strings.Index(rest[2:], "*/") + len("/**/")
		default:
			return at
		}
	}
}

// breakBefore returns the line break and indentation that lead up to an offset, or "" in the midst of a line.
func (d *Document) breakBefore(at int) string {
	before, ok := strings.CutSuffix(strings.TrimRight(d.text[:at], " \t"), "\n")
	if !ok {
		return ""
	}
	return d.text[len(strings.TrimSuffix(before, "\r")):at]
}

// separator returns what should stand between the item at an offset and a new neighbour.
func (d *Document) separator(at int) string {
	if indent := d.breakBefore(at); indent != "" {
		return "," + indent
	}
	return ", "
}

func (d *Document) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// addAfter adds a member to the table that sibling is in.
func (d *Document) addAfter(sibling node, name, value string) edit {
	gap := d.separator(sibling.key)
	if sibling.ownLine {
		if gap = d.breakBefore(sibling.key); gap == "" {
			gap = d.newline()
		}
	}
	return insert(sibling.end, gap+d.text[sibling.key:sibling.name]+d.pair(name, value))
}

// fill puts items into the list or table of an entry that is missing, null or empty. Padding
// marks brackets that were there before, so that they can stay even if the backup is lost.
func (d *Document) fill(entry node, name, brackets, items string) edit {
	whole := brackets[:1] + items + brackets[1:]
	switch n := entry.get(name); {
	case !n.exists():
		sibling := entry.get("args")
		if !sibling.written() {
			sibling = entry.get("command")
		}
		return d.addAfter(sibling, name, whole)
	case n.kind == strictjson.Null:
		return replace(n, whole)
	case !n.written():
		return insert(n.header, d.newline()+items)
	default:
		return insert(n.start+1, " "+items+" ")
	}
}

// drain undoes fill, for a list or table that is written in one place. Before is the entry as it was, if that is known.
func (d *Document) drain(entry node, name string, before node) []edit {
	n := entry.get(name)
	edits := d.removeFirst(n.items)
	first, last := n.items[0], n.items[len(n.items)-1]
	padded := d.text[n.start+1:first.key] == " " && d.text[last.end] == ' '
	if padded {
		edits = append(edits, edit{n.start + 1, first.key, ""}, edit{last.end, last.end + 1, ""})
		if d.commaAfter(last) >= 0 {
			edits, padded = edits[:len(edits)-1], false
		}
	}
	rest := d.spliced(n.start, n.end, edits)
	switch was := before.get(name); {
	case strings.Trim(rest[1:len(rest)-1], blanks) != "": // a comment
		return edits
	case was.kind == strictjson.Null:
		return []edit{replace(n, "null")}
	case padded && (was.exists() || !before.exists()):
		return edits
	case was.exists():
		return []edit{replace(n, rest[:1]+rest[len(rest)-1:])}
	}
	return d.remove(entry, n)
}

// commaAfter returns the offset of the comma that follows n, or -1.
func (d *Document) commaAfter(n node) int {
	if at := d.skipTrivia(n.end); strings.HasPrefix(d.text[at:], ",") {
		return at
	}
	return -1
}

// removeFirst takes out the leading items of a list or table, and leaves any comments among them.
func (d *Document) removeFirst(items []node) (edits []edit) {
	for _, n := range items {
		edits = append(edits, edit{n.key, n.end, ""})
		if comma := d.commaAfter(n); comma >= 0 {
			edits = append(edits, edit{comma, d.skipBlanks(comma + 1), ""})
		}
	}
	return edits
}

// removeWhole is remove for a member that may since have become a TOML table with a header or dotted keys.
func (d *Document) removeWhole(table, n node) (edits []edit) {
	if n.written() {
		return d.remove(table, n)
	}
	if n.header > 0 {
		line := strings.LastIndexByte(d.text[:n.header], '\n') + 1
		edits = append(edits, edit{line - len(d.breakBefore(line)), n.header, ""})
	}
	for _, member := range n.items {
		edits = append(edits, d.remove(node{}, member)...)
	}
	return edits
}

// remove undoes addAfter, wherever in its table the member has since been moved.
func (d *Document) remove(table, n node) []edit {
	if n.ownLine {
		return []edit{{n.key - len(d.breakBefore(n.key)), n.end, ""}}
	}
	comma := -1
	for _, sibling := range table.items {
		if sibling.written() && sibling.end <= n.key {
			if at := d.commaAfter(sibling); at >= 0 && d.skipTrivia(at+1) == n.key {
				comma = at
			}
		}
	}
	switch {
	case comma < 0:
		return d.removeFirst([]node{n})
	case d.skipBlanks(comma+1) == n.key:
		return []edit{{comma, n.end, ""}}
	case d.commaAfter(n) >= 0:
		return d.removeFirst([]node{n})
	}
	return []edit{{comma, comma + 1, ""}, {n.key, n.end, ""}}
}
