package configcheck

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"stockade.example/stockade/internal/clientconfig"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/words"
)

// A launcher is a command that downloads a package and runs it.
type launcher struct {
	commands string // its spellings, with commas between
	// naming flags take a package in place of the operand, and adding flags one beside it.
	naming, adding string
	// valued are the other flags that take a value. Where most do, bare lists those that do not.
	valued, bare string
	// pinned judges a package. An operand that is not one counts as pinned.
	pinned func(string) bool
	// local says that the operand is a program that is already here.
	local bool
}

const uvFlags = "--python -p --index --index-url -i --extra-index-url --default-index --directory --project --env-file --with-requirements " +
	"--with-editable --constraints -c --cache-dir --find-links -f --refresh-package --prerelease --extra --group --package --pip-args"

var launchers = []launcher{
	{commands: "npx,bunx,pnpx,npm exec,npm x,pnpm dlx,yarn dlx,bun x", naming: "-p --package", valued: "--registry --cache --prefix --userconfig --node-options --loglevel", pinned: pinnedNode},
	{commands: "uvx,uv tool run,pipx run", naming: "--from --spec", adding: "--with -w", valued: uvFlags, pinned: pinnedPython},
	{commands: "uv run", adding: "--with -w", valued: uvFlags, pinned: pinnedPython, local: true},
	{commands: "docker run,podman run,docker container run", pinned: pinnedImage,
		bare: "--rm --interactive --tty --init --detach --privileged --read-only --quiet --publish-all --no-healthcheck --sig-proxy"},
	{commands: "go run", valued: "-tags -ldflags -C", pinned: func(s string) bool { return !strings.Contains(s, "@") || exact().MatchString(s) }},
	{commands: "deno run", valued: "-c --config --import-map", pinned: func(s string) bool {
		return !strings.HasPrefix(s, "npm:") && !strings.HasPrefix(s, "jsr:") || exact().MatchString(s)
	}},
}

// exact matches a package that ends in one version or a commit, perhaps with a path in it after that.
var exact = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`.(@[v=]?\d+\.\d+\.\d+([-+][\w.+-]+)?(/.*)?|[@#][0-9a-f]{7,40}(#.*)?)$`)
})

func isPath(s string) bool {
	return strings.IndexAny(s, `./~\`) == 0 || strings.HasPrefix(s, "file:") || len(s) > 2 && s[1] == ':'
}

func pinnedNode(s string) bool { return isPath(s) || exact().MatchString(s) }

func pinnedPython(s string) bool {
	_, version, ok := strings.Cut(strings.Replace(s, "==", "@", 1), "@")
	return pinnedNode(s) || ok && strings.IndexAny(version, "0123456789") == 0 && !strings.Contains(version, "*")
}

// pinnedImage takes a digest, or a tag that looks like a release.
func pinnedImage(s string) bool {
	_, tag, _ := strings.Cut(path.Base(s), ":")
	return strings.Contains(s, "@sha256:") || strings.Contains(tag, ".") && strings.IndexAny(strings.TrimPrefix(tag, "v"), "0123456789") == 0
}

// commandLine returns a server's words. A command, or a script for a shell, may hold several.
func commandLine(s clientconfig.Server) (line []clientconfig.Setting) {
	split := true
	for _, w := range append([]clientconfig.Setting{s.Command}, s.Args...) {
		if !split {
			line = append(line, w)
		} else {
			for field := range strings.FieldsSeq(w.Text) {
				line = append(line, clientconfig.Setting{Text: strings.Trim(field, `"'`), Line: w.Line})
			}
		}
		split = slices.Contains([]string{"-c", "-lc", "-ic", "/c", "-command"}, strings.ToLower(w.Text))
	}
	return line
}

// packagesOf looks for a launcher anywhere in the line, since wrappers such as cmd and env may come first.
func (c *check) packagesOf(s clientconfig.Server) {
	line := commandLine(s)
	for i := range line {
		for _, l := range launchers {
			rest, ok := l.match(line[i:])
			if !ok {
				continue
			}
			for _, p := range l.packages(rest) {
				if !l.pinned(p.Text) && !variable().MatchString(p.Text) {
					c.report(unpinned, finding.Medium, p.Line, "the server %q runs whichever release of %s is newest, reviewed or not", s.Name, withoutUser(p.Text))
				}
			}
			return
		}
	}
}

func withoutUser(source string) string {
	scheme, rest, ok := strings.Cut(source, "://")
	if host, _, _ := strings.Cut(rest, "/"); ok {
		return scheme + "://" + rest[strings.LastIndexByte(host, '@')+1:]
	}
	return source
}

// match returns what follows the launcher, if line starts with it.
func (l launcher) match(line []clientconfig.Setting) ([]clientconfig.Setting, bool) {
	program := strings.ToLower(path.Base(strings.ReplaceAll(line[0].Text, `\`, "/")))
	program = strings.TrimSuffix(strings.TrimSuffix(program, ".exe"), ".cmd")
next:
	for command := range strings.SplitSeq(l.commands, ",") {
		want, rest := strings.Fields(command), line[1:]
		if want[0] != program {
			continue
		}
		for _, word := range want[1:] {
			if rest = l.afterFlags(rest, nil); len(rest) == 0 || rest[0].Text != word {
				continue next
			}
			rest = rest[1:]
		}
		return rest, true
	}
	return nil, false
}

// afterFlags passes over the flags at the start of line, and gives visit each that has a value.
func (l launcher) afterFlags(line []clientconfig.Setting, visit func(flag string, value clientconfig.Setting)) []clientconfig.Setting {
	valued, bare := words.NewSet(l.naming+" "+l.adding+" "+l.valued), words.NewSet(l.bare)
	for len(line) > 0 && strings.HasPrefix(line[0].Text, "-") {
		flag, text, joined := strings.Cut(line[0].Text, "=")
		value := clientconfig.Setting{Text: text, Line: line[0].Line}
		line = line[1:]
		takes := valued[flag] || l.bare != "" && !bare[flag] && strings.Trim(flag, "-itdqP") != "" && (len(flag) == 2 || flag[1] == '-')
		if !joined && takes && len(line) > 0 {
			value, line = line[0], line[1:]
		}
		if visit != nil && value.Text != "" {
			visit(flag, value)
		}
	}
	return line
}

func (l launcher) packages(line []clientconfig.Setting) (all []clientconfig.Setting) {
	named := l.local
	line = l.afterFlags(line, func(flag string, value clientconfig.Setting) {
		if naming := words.NewSet(l.naming)[flag]; naming || words.NewSet(l.adding)[flag] {
			all, named = append(all, value), named || naming
		}
	})
	if !named && len(line) > 0 {
		all = append(all, line[0])
	}
	return all
}
