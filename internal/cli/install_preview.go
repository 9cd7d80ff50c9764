package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stockade.example/stockade/internal/clientconfig"
	"stockade.example/stockade/internal/clients"
	"stockade.example/stockade/internal/home"
	"stockade.example/stockade/internal/safetext"
)

// A preview shows no argument, variable, header or URL of a server's own: any of them may be a secret.

func previewInstall(w io.Writer, files []*clients.File, wrapper clientconfig.Wrapper) {
	found := map[string]bool{}
	for _, f := range files {
		if found[f.Client] = found[f.Client] || f.Err != nil || len(f.Before.Servers) > 0; f.Err != nil {
			continue
		}
		var rows []previewRow
		for i, before := range f.Before.Servers {
			rows = append(rows, installRow(before, f.After.Servers[i], wrapper.Home))
		}
		note := ""
		if f.Project && f.Changes() {
			note = "This is a project's file, and will hold paths of this machine. If your team shares it, do not commit the change."
		}
		printRows(w, f, rows, note)
	}
	if missing := slices.DeleteFunc(clients.Names(), func(name string) bool { return found[name] }); len(missing) > 0 {
		fmt.Fprintf(w, "No servers found for %s.\n", strings.Join(missing, ", "))
	}
	for _, name := range clashingNames(files) {
		fmt.Fprintf(w, "Different servers are called %s. They will share pins, so a tool that both have may look changed; give one another --name in its file.\n", safetext.Visible(name))
	}
	if wrapper.Home != "" && slices.ContainsFunc(files, (*clients.File).Changes) {
		fmt.Fprintf(w, "Each wrapped server's env gets %s=%s.\n", home.Variable, safetext.Line(wrapper.Home))
	}
}

// clashingNames returns the names under which wrapped entries start more than one server.
func clashingNames(files []*clients.File) (names []string) {
	identities := map[string]string{}
	for _, f := range files {
		if f.Err != nil {
			continue
		}
		for _, s := range f.After.Servers {
			if w, wrapped := s.Wrapper(); wrapped {
				identity := s.Unwrapped().URL.Text
				if identity == "" {
					_, identity = identify(s.Unwrapped().CommandLine())
				}
				if other, seen := identities[w.Name]; seen && other != identity && !slices.Contains(names, w.Name) {
					names = append(names, w.Name)
				}
				identities[w.Name] = identity
			}
		}
	}
	return names
}

func installRow(before, after clientconfig.Server, commonHome string) previewRow {
	old, was := before.Wrapper()
	switch now, is := after.Wrapper(); {
	case is && !was:
		detail := commandText(append([]string{now.Program}, now.Args(before)...)...) + " " + serverText(before)
		if now.Home != commonHome && len(after.Env) > len(before.Env) {
			detail += fmt.Sprintf("; its env gets %s=%s", home.Variable, now.Home)
		}
		return previewRow{"wrap", before, detail}
	case is && now == old:
		return previewRow{"keep", before, "already guarded, under " + cmp.Or(now.Policy, "balanced")}
	case is:
		var changes []string
		note := func(what, from, to string) {
			if from != to {
				changes = append(changes, fmt.Sprintf("%s %s -> %s", what, cmp.Or(from, "(default)"), to))
			}
		}
		note("program", old.Program, now.Program)
		note("policy", old.Policy, now.Policy)
		note("state folder", old.Home, now.Home)
		return previewRow{"update", before, strings.Join(changes, "; ")}
	case before.Guarded():
		return previewRow{"keep", before, "wrapped by hand, so its flags are yours to change"}
	}
	return previewRow{"leave", before, before.Obstacle()}
}

func previewUninstall(w io.Writer, files []*clients.File) {
	for _, f := range files {
		if f.Err != nil {
			continue
		}
		var rows []previewRow
		for i, before := range f.Before.Servers {
			if _, wrapped := before.Wrapper(); wrapped {
				rows = append(rows, previewRow{"unwrap", before, serverText(f.After.Servers[i])})
			} else if before.Guarded() {
				rows = append(rows, previewRow{"leave", before, "wrapped by hand; edit it before you delete this program"})
			}
		}
		printRows(w, f, rows, "")
	}
}

type previewRow struct {
	action string
	server clientconfig.Server
	detail string
}

func printRows(w io.Writer, f *clients.File, rows []previewRow, note string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(w, "%s: %s\n", safetext.Line(f.Client), safetext.Line(f.Path))
	for _, r := range rows {
		fmt.Fprintf(w, "  %-6s %s: %s\n", r.action, serverLabel(r.server), safetext.Visible(r.detail))
	}
	if note != "" {
		fmt.Fprintln(w, "  "+note)
	}
	fmt.Fprintln(w)
}

// serverLabel adds the folder to the name of a server that Claude Code keeps for one project.
func serverLabel(s clientconfig.Server) string {
	label := safetext.Clip(s.Name, 200)
	if s.Keys[0] == "projects" {
		label += " (in " + s.Keys[1] + ")"
	}
	return safetext.Visible(label)
}

func serverText(s clientconfig.Server) string {
	if s.Command.Text == "" {
		return "[its URL]"
	}
	program, _, _ := strings.Cut(filepath.Base(s.Command.Text), " ")
	if len(s.Args) == 0 {
		return program
	}
	return fmt.Sprintf("%s [%s]", program, counted(len(s.Args), "argument"))
}

func commandText(words ...string) string {
	for i, word := range words {
		if strings.Contains(word, " ") {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
