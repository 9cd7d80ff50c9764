package launch

import (
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Roots is a set of certificates. The zero value is empty.
type Roots struct {
	text []byte
	has  map[string]bool
}

// PEM returns the certificates as a bundle.
func (r *Roots) PEM() []byte { return r.text }

// AddFile adds the certificates in a PEM file, and nothing else from it, such as a key.
func (r *Roots) AddFile(path string) error {
	if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Mode()&os.ModeDevice != 0) {
		return fmt.Errorf("%s is not a file of certificates", path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	found := false
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			r.add(block.Bytes)
			found = true
		}
	}
	if !found {
		return fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return nil
}

func (r *Roots) add(der []byte) {
	if r.has == nil {
		r.has = map[string]bool{}
	}
	if !r.has[string(der)] {
		r.has[string(der)] = true
		r.text = append(r.text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
}

// AddInherited adds the roots in the files that Environ's variables name now, and returns a fault for each bad one.
func (r *Roots) AddInherited() (faults []error) {
	var read []string
	for _, name := range rootVariables {
		if path := os.Getenv(name); path != "" && !slices.Contains(read, path) {
			read = append(read, path)
			if err := r.AddFile(path); err != nil {
				faults = append(faults, fmt.Errorf("$%s: %w", name, err))
			}
		}
	}
	return faults
}

// AddSystem adds the roots that the operating system trusts.
func (r *Roots) AddSystem() error {
	if !r.addSystem() {
		return errors.New("found none of the system's root certificates")
	}
	return nil
}

// Bundle writes an authority's certificate and the roots to a new file. That is outside the state folder, which the agent may not name.
func (r *Roots) Bundle(authority []byte) (path string, remove func(), _ error) {
	f, err := os.CreateTemp("", "stockade-roots-*.pem")
	if err == nil {
		remove = func() { _ = os.Remove(f.Name()) }
		_, err = f.Write(slices.Concat(authority, r.text))
		// It is public, and a program may change user before it reads it.
		if err = errors.Join(err, f.Chmod(0o644), f.Close()); err == nil {
			path, err = filepath.Abs(f.Name())
			return path, remove, err
		}
		remove()
	}
	return "", nil, fmt.Errorf("cannot write the agent's root certificates: %w", err)
}
