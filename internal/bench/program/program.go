// Package program holds the rules that the files of targets, scanners and
// detectors share: how a program is named, found and given its placeholders.
package program

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// CheckName keeps a measured program's name fit for a folder, a table and a terminal.
func CheckName(name string) error {
	if name == "" {
		return errors.New(`the key "name" is missing or empty; give it a word such as "mine"`)
	}
	if ok, _ := regexp.MatchString(`^[A-Za-z0-9][\w.-]{0,63}$`, name); !ok {
		return fmt.Errorf("name is %q; use up to 64 letters, digits, dots, hyphens and underscores, in ASCII and starting with a letter or digit", name)
	}
	return nil
}

// Find returns the absolute path of a command's first word. A bare name is
// sought on PATH, and a relative path starts at dir, the folder of the file that has it.
func Find(word, dir string) (string, error) {
	path, where := word, "on PATH"
	if filepath.Base(word) != word {
		if !filepath.IsAbs(word) {
			path = filepath.Join(dir, word)
		}
		var err error
		if path, err = filepath.Abs(path); err != nil {
			return "", err
		}
		where = "at " + path + "; a relative path starts at this file's folder"
	} else if dir != "" {
		where += "; for a program beside this file, write ./" + word
	}
	found, err := exec.LookPath(path)
	if err != nil {
		return "", fmt.Errorf("there is no executable %q %s", word, where)
	}
	return filepath.Abs(found)
}

// Server stands for the command of an MCP server.
const Server = "{server}"

// Fill replaces placeholders, given as pairs of old and new. Alone, Server becomes
// the server's words; within a longer word they are quoted for a POSIX shell.
func Fill(template, server []string, pairs ...string) (words []string) {
	fill := Filler(server, pairs...)
	for _, word := range template {
		if word == Server {
			words = append(words, server...)
		} else {
			words = append(words, fill.Replace(word))
		}
	}
	return words
}

// Filler is Fill for a text that must stay one word.
func Filler(server []string, pairs ...string) *strings.Replacer {
	quoted := make([]string, len(server))
	for i, word := range server {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.NewReplacer(append([]string{Server, strings.Join(quoted, " ")}, pairs...)...)
}

// CheckPlaceholders refuses one that is misspelt, or is among those of other commands but not filled in this one.
// Only a whole word is taken for a misspelling, since a script has braces of its own.
func CheckPlaceholders(key string, command, filled, others []string) error {
	braces := regexp.MustCompile(`\$?\{\w+\}`)
	for _, w := range command {
		for _, found := range braces.FindAllString(w, -1) {
			if (slices.Contains(others, found) || found == w && w[0] != '$') && !slices.Contains(filled, found) {
				return fmt.Errorf("%s has no placeholder %s; it takes %s", key, found, strings.Join(filled, ", "))
			}
		}
	}
	return nil
}
