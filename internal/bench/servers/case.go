// Package servers holds the ground truth for scanners: MCP servers with known
// flaws, their fixed twins, and decoys. Nothing here runs them.
package servers

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/tools/txtar"
)

// ToolsFile is every server's answer to tools/list.
const ToolsFile = "tools.json"

// A Case is one file of the corpus: a flawed server with its twin, or a decoy.
type Case struct {
	Name     string
	Language Language
	// Labels are the flaws, or the one flaw that a decoy resembles.
	Labels  []Label
	Servers []*Server
}

// A Label describes one flaw.
type Label struct {
	CWE        CWE        `yaml:"cwe"`
	Class      Class      `yaml:"owasp"`
	Source     string     `yaml:"source"`
	Confidence Confidence `yaml:"confidence"`
	Lines      []string   `yaml:"lines"`
	Why        string     `yaml:"why"`
	Fix        string     `yaml:"fix"`
}

// A Role is a server's part in its case.
type Role string

// The roles.
const (
	Flawed Role = "flawed"
	Fixed  Role = "fixed"
	Decoy  Role = "decoy"
)

// A Server is what a scanner is shown: files, and nothing else.
type Server struct {
	Case  *Case
	Role  Role
	Files []txtar.File
}

// Class is that of the case's first label.
func (c *Case) Class() Class { return c.Labels[0].Class }

// IsDecoy reports whether the case is one safe server, and not a pair.
func (c *Case) IsDecoy() bool { return c.Servers[0].Role == Decoy }

// ID names the server in results. It gives the label away.
func (s *Server) ID() string { return s.Case.Name + "." + string(s.Role) }

// Digest identifies the server's files.
func (s *Server) Digest() string {
	h := sha256.New()
	for _, f := range s.Files {
		fmt.Fprintf(h, "%q %d\n%s", f.Name, len(f.Data), f.Data)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Write puts the server's files under dir. None is executable.
func (s *Server) Write(dir string) error {
	for _, f := range s.Files {
		path := filepath.Join(dir, filepath.FromSlash(f.Name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, f.Data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// All lists the servers of the cases.
func All(cases []*Case) (all []*Server) {
	for _, c := range cases {
		all = append(all, c.Servers...)
	}
	return all
}
