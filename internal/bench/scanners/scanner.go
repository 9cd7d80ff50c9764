package scanners

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"stockade.example/stockade/internal/bench/program"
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
	path, err := a.find(a.command[0])
	if err != nil {
		return nil, err
	}
	if s.programHash, err = hashTree(path); err != nil {
		return nil, err
	}
	words, err := s.resolve(a.words()[1:])
	if err != nil {
		return nil, err
	}
	s.argv, s.environ = append([]string{path}, words[:len(a.command)-1]...), words[len(a.command)-1:]
	if len(a.versionCommand) == 0 {
		return s, nil
	}
	if path, err = a.find(a.versionCommand[0]); err != nil {
		return nil, err
	}
	words, err = (&Scanner{Adapter: a}).resolve(a.versionCommand[1:])
	s.versionArgv = append([]string{path}, words...)
	return s, err
}

func (a *Adapter) find(word string) (string, error) {
	if word == "{stockade}" {
		return os.Executable()
	}
	path, err := program.Find(word, a.dir)
	switch {
	case err == nil:
		return path, nil
	case a.Install != "":
		return "", fmt.Errorf("%w: %s was not found; install it with: %s", ErrNotInstalled, word, a.Install)
	}
	return "", fmt.Errorf("%w: %w", ErrNotInstalled, err)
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
				return nil, fmt.Errorf("needs $%s; set it", m[1])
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
