package scanners

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// ErrNotInstalled means that a scanner's program was not found.
var ErrNotInstalled = errors.New("not installed")

// A Scanner is an adapter whose program is at hand.
type Scanner struct {
	*Adapter
	// Version is what the scanner said of itself, once it has run.
	Version string
	// Inputs are the files and folders, such as rules, that its command names.
	Inputs []Input

	argv, versionArgv []string
	environ           []string
	programHash       string
}

// An Input is a file or folder that a scanner's results depend on.
type Input struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Locate finds the adapter's program, and the variables and files that it names.
func (a *Adapter) Locate() (s *Scanner, err error) {
	s = &Scanner{Adapter: a}
	program, err := a.program(a.command[0])
	if err != nil {
		return nil, err
	}
	if s.programHash, err = hashTree(program); err != nil {
		return nil, err
	}
	words, err := s.resolve(a.words()[1:])
	if err != nil {
		return nil, err
	}
	s.argv, s.environ = append([]string{program}, words[:len(a.command)-1]...), words[len(a.command)-1:]
	if len(a.versionCommand) == 0 {
		return s, nil
	}
	if program, err = a.program(a.versionCommand[0]); err != nil {
		return nil, err
	}
	words, err = (&Scanner{Adapter: a}).resolve(a.versionCommand[1:])
	s.versionArgv = append([]string{program}, words...)
	return s, err
}

func (a *Adapter) program(name string) (string, error) {
	if name == "{stockade}" {
		return os.Executable()
	}
	where := name + " is not on PATH"
	if filepath.Base(name) != name {
		if !filepath.IsAbs(name) {
			name = filepath.Join(a.dir, name)
		}
		where = name + " is not an executable file"
	}
	found, err := exec.LookPath(name)
	if err != nil {
		if a.Install != "" {
			where += "; install it with: " + a.Install
		}
		return "", fmt.Errorf("%w: %s", ErrNotInstalled, where)
	}
	return filepath.Abs(found)
}

// resolve fills in variables, and makes the names of files absolute, because a scanner runs in an empty folder.
func (s *Scanner) resolve(words []string) (resolved []string, err error) {
	variable := regexp.MustCompile(`\{env:(\w+)\}`)
	for _, word := range words {
		path := ""
		if strings.Contains(filepath.Base(word), ".") || strings.ContainsAny(word, `/\`) {
			path = word
			if !filepath.IsAbs(path) {
				path = filepath.Join(s.dir, word)
			}
		}
		if s.dir == "" {
			path = ""
		}
		for _, m := range variable.FindAllStringSubmatch(word, -1) {
			value := os.Getenv(m[1])
			if value == "" {
				return nil, fmt.Errorf("needs $%s", m[1])
			}
			if word == m[0] {
				path = value
			}
			word = strings.Replace(word, m[0], value, 1)
		}
		if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Mode().IsRegular()) && filepath.Clean(word) != "." {
			if word, err = s.input(path); err != nil {
				return nil, err
			}
		}
		resolved = append(resolved, word)
	}
	return resolved, nil
}

func (s *Scanner) input(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	hash, err := hashTree(path)
	s.Inputs = append(s.Inputs, Input{filepath.Base(path), hash})
	return path, err
}

// maxHashedFiles stops the hashing of a folder that is no set of rules, such as a cache.
const maxHashedFiles = 10_000

// hashTree gives a file's SHA-256, or a hash of the names and hashes of a folder's files.
func hashTree(root string) (string, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return hashFile(root)
	}
	h, files := sha256.New(), 0
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.Name() == ".git":
			return fs.SkipDir // what we cannot read, the scanner cannot either
		case files == maxHashedFiles:
			return fs.SkipAll
		case entry.Type().IsRegular():
			hash, _ := hashFile(filepath.Join(root, name))
			fmt.Fprintf(h, "%s  %s\n", hash, name)
			files++
		}
		return nil
	})
	return hex.EncodeToString(h.Sum(nil)), nil
}

func hashFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	h := sha256.New()
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), errors.Join(err, f.Close())
}

// identity changes with anything that could change what the scanner prints.
// How its report is read is no part of it, so an adapter can be corrected without a new run.
func (s *Scanner) identity() string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		fmt.Sprintf("%q %q %q", s.argv, s.environ, s.Inputs), s.programHash, s.Version, s.report, s.config,
	}))
	return hex.EncodeToString(hash[:])
}
