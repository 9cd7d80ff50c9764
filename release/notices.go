package main

import (
	"bytes"
	_ "embed" // for the credits
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// credits names what reaches the binary inside a module that does not hold its licence.
//
//go:embed credits.txt
var credits string

// A notice is a file of terms that comes with some code.
type notice struct{ of, path string }

var noticeName = regexp.MustCompile(`(?i)^(.*licen[cs]e.*|copying.*|notice.*|patents)$`)

// goNotices are those of Go, and of every module that a build with environ links.
func goNotices(root string, environ []string) ([]notice, error) {
	goroot, err := goTool(root, nil, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
	packages, err := goTool(root, environ, "list", "-deps", "-f", format, "./cmd/stockade")
	if err != nil {
		return nil, err
	}
	folders := map[string][]string{"Go": {goroot}}
	for line := range strings.SplitSeq(packages, "\n") {
		fields := strings.Split(line, "\t")
		if len(fields) != 3 {
			continue
		}
		// A package may have terms of its own, in any folder up to its module's.
		module, top := fields[0], fields[1]
		for dir := fields[2]; strings.HasPrefix(dir, top); dir = filepath.Dir(dir) {
			folders[module] = append(folders[module], dir)
		}
	}
	var all []notice
	for _, module := range slices.Sorted(maps.Keys(folders)) {
		slices.Sort(folders[module])
		found, err := noticesIn(module, slices.Compact(folders[module]))
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func noticesIn(module string, folders []string) (found []notice, _ error) {
	for _, dir := range folders {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			path := filepath.Join(dir, e.Name())
			switch {
			case !noticeName.MatchString(e.Name()) || filepath.Ext(path) == ".go":
			case e.IsDir():
				inside, err := os.ReadDir(path)
				if err != nil {
					return nil, err
				}
				for _, file := range inside {
					found = append(found, notice{module, filepath.Join(path, file.Name())})
				}
			default:
				found = append(found, notice{module, path})
			}
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no licence file in %s; drop the module, or find its terms", module, folders[0])
	}
	return found, nil
}

// noticesText joins the notices, after the credits for data.
func noticesText(root string, s stamp, notices []notice) ([]byte, error) {
	card, err := os.ReadFile(filepath.Join(root, "docs", "model-card.md"))
	if err != nil {
		return nil, err
	}
	_, data, found := strings.Cut(string(card), "\n## Data\n")
	if !found {
		return nil, errors.New("docs/model-card.md has no section named Data; the notices take their credits from it")
	}
	data, _, _ = strings.Cut(data, "\n## ")
	data, _, _ = strings.Cut(data, "\n```")

	var text bytes.Buffer
	section := func(title, body string) {
		fmt.Fprintf(&text, "\n%s\n%s\n%[1]s\n\n%[3]s\n", strings.Repeat("=", 80), title, strings.Trim(body, "\r\n"))
	}
	fmt.Fprintf(&text, "Stockade %s, built with %s, holds or draws on the work below.\nIts own terms are in LICENSE.\n", s.version, s.goVersion)
	section("Text that the injection detector was trained on (from docs/model-card.md)", data)
	section("Work that comes inside other modules", credits)
	for _, n := range notices {
		body, err := os.ReadFile(n.path)
		if err != nil {
			return nil, fmt.Errorf("the licence of %s: %w", n.of, err)
		}
		section(n.of+": "+filepath.Base(n.path), string(body))
	}
	return text.Bytes(), nil
}
