package policy

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A pathStyle is a system's way of comparing paths.
type pathStyle struct{ windows, mayFoldCase bool }

var local = pathStyle{windows: runtime.GOOS == "windows", mayFoldCase: runtime.GOOS == "darwin"}

func (s pathStyle) components(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || s.windows && r == '\\' })
}

// absolute joins without cleaning, which would apply ".." too early.
func (s pathStyle) absolute(dir, path string) string {
	switch {
	case filepath.IsAbs(path), filepath.VolumeName(path) != "":
		return path
	case s.windows && path != "" && os.IsPathSeparator(path[0]):
		return filepath.VolumeName(dir) + path
	}
	return dir + string(filepath.Separator) + path
}

// under reports whether path is surely root or inside it, by whole components.
func (s pathStyle) under(root, path string) bool {
	return s.hasPrefix(root, path, func(a, b string) bool { return a == b || s.windows && strings.EqualFold(a, b) })
}

// mayBeUnder is under, but takes every spelling that a volume might treat as the same.
func (s pathStyle) mayBeUnder(root, path string) bool {
	if !s.windows && !s.mayFoldCase {
		return s.under(root, path)
	}
	plain := func(name string) string {
		if s.windows { // "a.", "a " and "a::$DATA" all open "a"
			name, _, _ = strings.Cut(name, ":")
			name = strings.TrimRight(name, ". ")
		}
		return norm.NFC.String(name)
	}
	return s.hasPrefix(root, path, func(a, b string) bool { return strings.EqualFold(plain(a), plain(b)) })
}

func (s pathStyle) hasPrefix(root, path string, same func(a, b string) bool) bool {
	if s.windows {
		root, path = strings.TrimPrefix(root, `\\?\`), strings.TrimPrefix(path, `\\?\`)
	}
	want, have := s.components(root), s.components(path)
	return len(have) >= len(want) && slices.EqualFunc(want, have[:len(want)], same)
}
