package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/syntax"
)

// walk lists the folder dir of root. It follows no link to a folder, so it cannot loop.
func (p *Project) walk(root, dir string, depth int) error {
	entries, err := os.ReadDir(filepath.Join(root, dir))
	if err != nil {
		return err
	}
	for _, e := range entries {
		if p.entries++; p.entries > p.limits.entries {
			p.Stopped = fmt.Sprintf("the folder has more than the limit of %d entries", p.limits.entries)
			return nil
		}
		name := path.Join(dir, e.Name())
		why := ""
		if e.IsDir() {
			name, why = name+"/", p.enter(root, name, depth+1)
		} else {
			why = p.visit(root, name, e)
		}
		if why != "" {
			p.skipped = append(p.skipped, finding.Skip{File: name, Reason: why})
		}
	}
	return nil
}

// enter walks a folder, or says why not.
func (p *Project) enter(root, dir string, depth int) string {
	if why := notOwn(filepath.Join(root, dir)); why != "" {
		return why
	}
	if depth > p.limits.depth {
		return fmt.Sprintf("deeper than the limit of %d folders", p.limits.depth)
	}
	if err := p.walk(root, dir, depth); err != nil {
		return unreadable(err)
	}
	return ""
}

// visit adds a file, or says why not.
func (p *Project) visit(root, name string, e fs.DirEntry) string {
	onDisk := filepath.Join(root, name)
	if !e.Type().IsRegular() {
		target, err := filepath.EvalSymlinks(onDisk)
		if err != nil {
			return "a link that is broken or loops"
		}
		if within, err := filepath.Rel(root, target); err != nil || !filepath.IsLocal(within) {
			return "a link out of the folder"
		}
		onDisk = target
	}
	switch info, err := os.Lstat(onDisk); {
	case err != nil:
		return unreadable(err)
	case info.IsDir():
		return "a link to a folder"
	case !info.Mode().IsRegular():
		return "a pipe, socket or device"
	default:
		p.add(name, onDisk, info.Size())
		return ""
	}
}

func (p *Project) add(name, onDisk string, size int64) {
	f := &file{path: name, onDisk: onDisk, size: size}
	if language, ok := syntax.LanguageOf(name); ok {
		f.language = language
	}
	p.files = append(p.files, f)
}

// dropLinks leaves one name for a file that is wanted under several, and prefers its own.
func dropLinks(files []*file) {
	type reading struct{ onDisk, language string }
	isLink := func(f *file) bool { return !strings.HasSuffix(filepath.ToSlash(f.onDisk), "/"+f.path) }
	seen := map[reading]bool{}
	for _, links := range []bool{false, true} {
		for _, f := range files {
			if r := (reading{f.onDisk, string(f.language)}); f.aside.Reason == "" && isLink(f) == links {
				if seen[r] {
					f.aside = finding.Skip{File: f.path, Reason: "a link to a file that was read"}
				}
				seen[r] = true
			}
		}
	}
}

// unreadable words an error without its path, which the list gives already.
func unreadable(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return "unreadable: " + err.Error()
}
