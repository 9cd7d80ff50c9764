// Package folder decides which of a project's files are the server, and reads and parses them.
//
// The project is not trusted. Nothing outside it is read, every limit is
// fixed, and whatever is left out is listed with the reason.
package folder

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
	"stockade.example/stockade/internal/scan/syntax"
)

// limits bound the work that a project can cause.
type limits struct {
	codeBytes, textBytes int64 // of one file
	totalBytes           int64
	entries, depth       int
}

var standard = limits{codeBytes: syntax.MaxSize, textBytes: 4 << 20, totalBytes: 256 << 20, entries: 200_000, depth: 64}

// A Project is what has been read of a folder. Paths are from its top, with forward slashes.
type Project struct {
	Code []*ir.File
	// Texts holds every text file that was read, code too, as UTF-8 with LF line endings.
	Texts map[string][]byte
	// Stopped names the limit at which reading stopped, or is empty.
	Stopped string

	limits  limits
	files   []*file
	skipped []finding.Skip // folders, and entries that are not files
	entries int
	total   int64
	all     bool
}

// A file is a regular file, or a link to one within the folder.
type file struct {
	path, onDisk string
	size         int64
	language     ir.Language // empty unless it is code that we can parse
	// aside says why it is not wanted, and names the file or the folder that made it so.
	aside finding.Skip
	read  bool
	// fault says why a file that was wanted was not analysed, or not all of it.
	fault string
}

// Read reads a folder. With all, it takes tests, examples, build output and minified code too.
func Read(ctx context.Context, dir string, all bool) (*Project, error) {
	return read(ctx, dir, all, standard)
}

func read(ctx context.Context, dir string, all bool, l limits) (*Project, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, err
	}
	p := &Project{Texts: map[string][]byte{}, limits: l, all: all}
	if err := p.walk(root, "", 0); err != nil {
		return nil, err
	}
	if !all {
		setAside(p.files)
	}
	dropLinks(p.files)
	return p, p.load(ctx)
}

// ReadFile reads one source file, whatever its name says of it.
func ReadFile(ctx context.Context, path string) (*Project, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	p := &Project{Texts: map[string][]byte{}, limits: standard, all: true}
	p.add(filepath.Base(path), path, info.Size())
	return p, p.load(ctx)
}

// ReadBuilt also reads the build output that was taken for a copy of the sources, and reports whether there was any.
func (p *Project) ReadBuilt(ctx context.Context) (bool, error) {
	some := false
	for _, f := range p.files {
		if f.aside.Reason == built {
			f.aside, some = finding.Skip{}, true
		}
	}
	return some, p.load(ctx)
}

// Skipped lists what was not analysed. A folder stands for its files.
func (p *Project) Skipped() []finding.Skip {
	all := slices.Clone(p.skipped)
	seen := map[finding.Skip]bool{}
	for _, f := range p.files {
		switch {
		case f.fault != "":
			all = append(all, finding.Skip{File: f.path, Reason: f.fault})
		case !f.read && !seen[f.aside]:
			all, seen[f.aside] = append(all, f.aside), true
		}
	}
	return all
}

// MostlyUnread reports whether no more than half of the server's code, by size, was analysed in full.
func (p *Project) MostlyUnread() bool {
	var balance int64
	for _, f := range p.files {
		switch {
		case !f.read || f.language == "" && foreignLanguage(f.path) == "":
		case f.fault == "":
			balance -= f.size
		default:
			balance += f.size
		}
	}
	return balance >= 0
}

func mebibytes(n int64) string { return fmt.Sprintf("%g MiB", float64(n)/(1<<20)) }
