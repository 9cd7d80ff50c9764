package learn

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/words"
)

// siblings is how many folders side by side it takes to give their parent instead.
const siblings = 3

// systemFolders lie at the top of a disk, and belong to no one project.
var systemFolders = words.NewSet(`bin boot dev etc home lib lib64 media mnt opt private proc root run sbin srv sys tmp usr var
	applications library system users volumes windows programdata`)

// A disk answers questions about this machine's folders.
type disk struct{ home, temporary string }

func newDisk() disk {
	resolved := func(path string) string { return append(policy.Targets(path, nil), path)[0] }
	d := disk{temporary: resolved(os.TempDir())}
	if home, err := os.UserHomeDir(); err == nil {
		d.home = resolved(home)
	}
	return d
}

func isTop(path string) bool { return filepath.Dir(path) == path }

func under(root, path string) bool {
	return path == root || strings.HasPrefix(path, strings.TrimSuffix(root, string(filepath.Separator))+string(filepath.Separator))
}

// holdsHome reports whether a path is anyone's home folder, or lies above one. The log may be another user's.
func (d disk) holdsHome(path string) bool {
	atTop := func(path string, names ...string) bool {
		return isTop(filepath.Dir(path)) && slices.Contains(names, strings.ToLower(filepath.Base(path)))
	}
	return isTop(path) || under(path, d.home) || atTop(path, "home", "users", "root") || atTop(filepath.Dir(path), "home", "users")
}

// isShared reports whether a folder holds too much else to be given for the sake of something in it.
func (d disk) isShared(dir string) bool {
	parent, name := filepath.Dir(dir), strings.ToLower(filepath.Base(dir))
	isSystem := func(dir string) bool {
		return isTop(filepath.Dir(dir)) && systemFolders[strings.ToLower(filepath.Base(dir))]
	}
	return d.holdsHome(dir) || dir == d.temporary || isSystem(dir) || isSystem(parent) && systemFolders[name] ||
		d.holdsHome(parent) && (strings.HasPrefix(name, ".") || name == "library" || name == "appdata")
}

// isSharedFolder reports whether a path is such a folder itself, and no project's. As a root, it would cover all that is in it.
func (d disk) isSharedFolder(path string) bool {
	if !d.isShared(path) || isRepository(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// folderOf returns the folder that stands for a path: itself, or the one that it is in if that is not shared.
func (d disk) folderOf(path string) (folder string, ok bool) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return path, !d.isShared(path)
	}
	if dir := filepath.Dir(path); !d.isShared(dir) {
		return dir, true
	}
	return path, false
}

func (d disk) canRoot(path string) bool {
	folder, _ := d.folderOf(path)
	return !strings.ContainsAny(folder, "*?")
}

// repositoryOf returns the top of the git repository that a folder is in, or "".
func (d disk) repositoryOf(dir string) string {
	for ; !d.isShared(dir); dir = filepath.Dir(dir) {
		if isRepository(dir) {
			return dir
		}
	}
	return ""
}

// folders are where the paths of one argument lay. Those that are exact are never widened.
type folders struct{ wide, exact set }

func (f *folders) add(d disk, path string, credentials bool) {
	switch folder, ok := d.folderOf(path); {
	case ok && (!credentials || strings.ContainsAny(path, "*?")):
		f.wide[folder] = true
	default:
		f.exact[path] = true
	}
}

// roots returns few roots that cover them all. A repository's folders become
// the deepest that holds them, and elsewhere several siblings become their parent.
func (f *folders) roots(d disk) []string {
	inRepository, loose := map[string]string{}, set{}
	for folder := range f.wide {
		top := d.repositoryOf(folder)
		if top == "" {
			loose[folder] = true
			continue
		}
		for other := inRepository[top]; other != "" && !under(folder, other); {
			folder = filepath.Dir(folder)
		}
		inRepository[top] = folder
	}
	for grown := true; grown; {
		grown = false
		children := map[string]int{}
		for _, folder := range outermost(loose.sorted()) {
			parent := filepath.Dir(folder)
			if children[parent]++; children[parent] == siblings && !d.isShared(parent) {
				loose[parent], grown = true, true
			}
		}
	}
	return outermost(slices.Concat(loose.sorted(), f.exact.sorted(), slices.Collect(maps.Values(inRepository))))
}

// outermost sorts paths, and drops those that lie under another.
func outermost(paths []string) (kept []string) {
	slices.Sort(paths)
	have := set{}
	for _, path := range paths {
		dir := path
		for !have[dir] && !isTop(dir) {
			dir = filepath.Dir(dir)
		}
		if !have[dir] {
			have[path], kept = true, append(kept, path)
		}
	}
	return kept
}
