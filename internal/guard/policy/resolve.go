package policy

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

const (
	maxPathBytes = 4096
	maxDepth     = 256
	maxLinks     = 40 // as in Linux
)

// destinations returns every file that a server could take given to mean.
// Servers differ, and we cannot see inside this one, so a path is under a root
// only if all of them are.
func destinations(given string, dirs []string) ([]string, error) {
	spellings, err := readings(given)
	if err != nil {
		return nil, err
	}
	if len(dirs) == 0 {
		dir, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		dirs = []string{dir}
	}
	var paths []string
	for _, s := range spellings {
		for _, dir := range dirs {
			path := local.absolute(dir, s)
			// The kernel follows a link before it applies "..", and most libraries do the reverse.
			for _, p := range []string{path, filepath.Clean(path)} {
				if !slices.Contains(paths, p) {
					paths = append(paths, p)
				}
			}
		}
	}
	for i, path := range paths {
		if paths[i], err = resolve(path); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// readings returns given as it stands, and after each tidying that servers are known to do.
func readings(given string) ([]string, error) {
	if len(given) > maxPathBytes {
		return nil, fmt.Errorf("it is longer than the limit of %d bytes", maxPathBytes)
	}
	all := []string{given}
	if isFileURI(given) {
		path, err := FileURIPath(given)
		if err != nil {
			return nil, err
		}
		all = []string{path}
		if i := strings.IndexAny(given, "?#"); i >= 0 {
			all = append(all, path+given[i:]) // where the scheme is merely cut off
		}
	} else if hasScheme(given) {
		return nil, errors.New("it is a URL, not a file")
	}
	for _, tidy := range tidyings {
		for _, s := range all {
			if t := tidy(s); !slices.Contains(all, t) {
				all = append(all, t)
			}
		}
	}
	for i, s := range all {
		if strings.ContainsRune(s, 0) {
			return nil, errors.New("it holds a NUL character")
		}
		if s != given && (isFileURI(s) || hasScheme(s)) {
			return nil, errors.New("it is a disguised URL")
		}
		var err error
		if all[i], err = expandHome(s); err != nil {
			return nil, err
		}
	}
	return all, nil
}

var tidyings = []func(string) string{
	func(s string) string { return strings.Trim(strings.TrimSpace(s), `"'`) },
	percentDecode,
	func(s string) string { return strings.ReplaceAll(s, `\`, "/") },
	func(s string) string {
		// Only a variable that holds a folder is expanded, because refusals quote the result.
		name, _, _ := strings.Cut(s, "/")
		if strings.HasPrefix(name, "$") && filepath.IsAbs(os.ExpandEnv(name)) {
			return os.ExpandEnv(name) + s[len(name):]
		}
		return s
	},
}

// percentDecode leaves a bad escape as it is and decodes the rest, as Python does.
func percentDecode(s string) string {
	parts := strings.Split(s, "%")
	for i, part := range parts[1:] {
		if b, err := hex.DecodeString(part[:min(len(part), 2)]); err == nil && len(b) == 1 {
			parts[i+1] = string(b) + part[2:]
		} else {
			parts[i+1] = "%" + part
		}
	}
	return strings.Join(parts, "")
}

func isFileURI(s string) bool { return len(s) >= 5 && strings.EqualFold(s[:5], "file:") }

func hasScheme(s string) bool {
	scheme, _, ok := strings.Cut(s, "://")
	return ok && len(scheme) > 1 && !strings.ContainsAny(scheme, `/\`)
}

// NamesFile reports whether a resource's URI could be a file on this machine.
func NamesFile(uri string) bool {
	// URL parsers drop tabs and line breaks anywhere, and controls at the ends.
	uri = strings.Map(func(r rune) rune {
		if r <= ' ' {
			return -1
		}
		return r
	}, uri)
	scheme, _, ok := strings.Cut(uri, ":")
	return isFileURI(uri) || !ok || len(scheme) == 1 || strings.ContainsAny(scheme, `/\`)
}

// FileURIPath returns the local path that a file URI names (RFC 8089).
func FileURIPath(uri string) (string, error) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || !strings.HasPrefix(u.Path, "/") {
		return "", errors.New("it is not a valid file URI")
	}
	if u.Host != "" && !strings.EqualFold(u.Host, "localhost") {
		return "", errors.New("it names a file on another host")
	}
	if local.windows && filepath.VolumeName(u.Path[1:]) != "" {
		return u.Path[1:], nil
	}
	return u.Path, nil
}

func expandHome(path string) (string, error) {
	rest, ok := strings.CutPrefix(path, "~")
	switch {
	case !ok || strings.HasPrefix(rest, "$"): // ~$ starts the name of an Office lock file
		return path, nil
	case rest != "" && !os.IsPathSeparator(rest[0]):
		return "", fmt.Errorf("%q may name another user's home folder", path)
	}
	home, err := os.UserHomeDir()
	return home + rest, err
}

// resolve follows the links in an absolute path as the kernel would, but also
// through dangling links and files that do not exist yet.
func resolve(path string) (string, error) {
	done, todo := split(path)
	if len(todo) > maxDepth {
		return "", fmt.Errorf("it has more than the limit of %d components", maxDepth)
	}
	for links := 0; len(todo) > 0; {
		next := filepath.Join(done, todo[0])
		todo = todo[1:]
		if isProcessFolder(next) {
			return "", errors.New("it goes through a folder that differs for each process")
		}
		info, err := os.Lstat(next)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return "", errors.Unwrap(err)
		}
		if err != nil && !slices.Contains(todo, "..") {
			return filepath.Join(next, filepath.Join(todo...)), nil // nothing below it can be a link
		}
		target := ""
		// Windows reports a junction as irregular.
		if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			target, _ = os.Readlink(next)
		}
		if target == "" {
			done = next
			continue
		}
		if links++; links > maxLinks {
			return "", errors.New("it goes through too many symbolic links")
		}
		var steps []string
		done, steps = split(local.absolute(done, target))
		todo = append(steps, todo...)
	}
	return done, nil
}

// isProcessFolder reports whether path would show us our own files, and the server its own.
func isProcessFolder(path string) bool {
	return runtime.GOOS == "linux" && (path == "/proc/self" || path == "/proc/thread-self")
}

// split returns an absolute path's top folder and its other components.
func split(path string) (string, []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), local.components(path[len(volume):])
}
