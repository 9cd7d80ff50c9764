package textfile

import (
	"fmt"
	"math"
	"strconv"

	"github.com/goccy/go-yaml/ast"
)

// CheckVersion refuses a document whose "version" is not the given one, and
// passes one that has none. Call it before Decode, to which a later version's
// keys would look like misspellings.
func (y *YAML) CheckVersion(version int) error {
	if y.node("$.version") == nil {
		return nil
	}
	text := y.Text("$.version")
	switch n, err := strconv.ParseFloat(text, 32); {
	case err == nil && n == float64(version):
		return nil
	case err == nil && n > float64(version) && n == math.Trunc(n):
		return fmt.Errorf("%s: the file's format is version %.20s, and this release reads version %d; upgrade Stockade", y.Place("$.version"), text, version)
	}
	return fmt.Errorf(`%s: version is %.20q; it is that of the file's format, so write "version: %d"`, y.Place("$.version"), text, version)
}

// RequireVersion is CheckVersion for a format whose files must state theirs.
func (y *YAML) RequireVersion(version int) error {
	// Decode says what is wrong with a document that has no keys at all.
	if y.root.Type() == ast.MappingType && y.node("$.version") == nil {
		return fmt.Errorf(`%s: no version; start the file with "version: %d"`, y.path, version)
	}
	return y.CheckVersion(version)
}
