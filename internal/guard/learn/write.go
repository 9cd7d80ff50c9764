package learn

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/safetext"
)

// lineWidth is the longest list that is written on one line.
const lineWidth = 100

func (l *learner) heading() string {
	days := slices.Compact([]string{l.first.Format(time.DateOnly), l.last.Format(time.DateOnly)})
	return fmt.Sprintf("# Learned from %d of the %d calls in the audit log (%s). Read it before you use it.\n"+
		"# Other tools, paths and hosts are denied, and what is allowed is still inspected.\n",
		l.learned, l.learned+l.omissions.calls, strings.Join(days, " to "))
}

// rules writes all of the policy that is not about the log.
func (l *learner) rules() string {
	var b strings.Builder
	fmt.Fprintf(&b, "version: %d\ndefault: deny\n", policy.Version)
	tools := slices.SortedFunc(maps.Keys(l.uses), func(a, b tool) int {
		return cmp.Or(cmp.Compare(a.server, b.server), cmp.Compare(a.pattern(), b.pattern()))
	})
	section := "\ntools:\n"
	for rest := tools; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(t tool) bool { return t.server != rest[0].server })
		if end < 0 {
			end = len(rest)
		}
		if text := l.serverRules(rest[:end]); text != "" {
			b.WriteString(section + comment("  ", cmp.Or(rest[0].server, "any server")) + text)
			section = "\n"
		}
		rest = rest[end:]
	}
	b.WriteString("\nnetwork:\n  default: deny\n")
	if hosts := l.hostList(); hosts != nil {
		b.WriteString(column("  ", "allow", hosts)) // as "audit explain" gives more of them
	}
	section = "\n# These named a host that could not be read, as in a variable, so the list of hosts cannot hold them.\nexemptions:\n"
	for _, t := range tools {
		var arguments []string
		for _, name := range l.uses[t].unreadable.sorted() {
			arguments = append(arguments, policy.Literal(name))
		}
		if arguments != nil {
			fmt.Fprintf(&b, "%s  - rule: %s\n    tool: %s\n%s    reason: seen while observing\n",
				section, policy.RuleHostUnreadable, policy.Quote(t.pattern()), list("    ", "argument", arguments))
			section = ""
		}
	}
	return b.String()
}

func (t tool) pattern() string {
	if t.request {
		return policy.RequestPattern(t.server, t.name)
	}
	return policy.ToolPattern(t.server, t.name)
}

// serverRules gives one rule to each set of a server's tools that have the same roots.
func (l *learner) serverRules(tools []tool) string {
	matches := map[string][]string{}
	for _, t := range tools {
		u, paths := l.uses[t], ""
		for _, argument := range slices.Sorted(maps.Keys(u.folders)) {
			paths += list("      ", argumentKey(argument), u.folders[argument].roots(l.disk))
		}
		if paths != "" {
			paths = "    paths:\n" + paths
			matches[paths] = append(matches[paths], t.pattern())
		}
		// A request needs no rule to pass. For a tool, this one excuses no path outside the other's roots.
		if u.pathless && !t.request {
			matches[""] = append(matches[""], t.pattern())
		}
	}
	var b strings.Builder
	for _, paths := range slices.Sorted(maps.Keys(matches)) {
		b.WriteString("  - " + strings.TrimLeft(list("    ", "match", matches[paths]), " ") + "    action: allow\n" + paths)
	}
	return b.String()
}

// argumentKey quotes a name unless YAML would surely read it as it stands.
func argumentKey(name string) string {
	if len(name) > 2 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") == "" && !slices.Contains([]string{"null", "true", "false", "yes", "off"}, name) {
		return name
	}
	return policy.Quote(name)
}

// hostList leaves out a host with a port if it is there without one, which covers every port.
func (l *learner) hostList() []string {
	return slices.DeleteFunc(l.hosts.sorted(), func(host string) bool {
		name, _, err := net.SplitHostPort(host)
		return err == nil && l.hosts[name]
	})
}

func list(indent, key string, items []string) string {
	if line := indent + key + ": " + policy.QuoteList(items); len(line) <= lineWidth || len(items) == 1 {
		if len(items) == 1 && key != "match" {
			line = indent + key + ": [" + policy.Quote(items[0]) + "]"
		}
		return line + "\n"
	}
	return column(indent, key, items)
}

func column(indent, key string, items []string) string {
	text := indent + key + ":\n"
	for _, item := range items {
		text += indent + "  - " + policy.Quote(item) + "\n"
	}
	return text
}

// comment keeps text from traffic to one line.
func comment(indent, text string) string { return indent + "# " + safetext.Visible(text) + "\n" }
