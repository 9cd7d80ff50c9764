package textfile

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// YAML is a parsed file of one document.
type YAML struct {
	path string
	root ast.Node
	data []byte
}

// ReadYAML parses the file at path. Its errors give the file, line and column.
func ReadYAML(path string) (*YAML, error) {
	data, err := Read(path, maxYAMLBytes)
	if err != nil {
		return nil, err
	}
	return ParseYAML(path, data)
}

// ParseYAML is ReadYAML for text already in memory; path only labels errors.
func ParseYAML(path string, data []byte) (*YAML, error) {
	y := &YAML{path: path, data: data}
	tokens := lexer.Tokenize(string(data))
	if t := tooDeep(tokens); t != nil {
		return nil, y.at(t, fmt.Sprintf("nested deeper than the limit of %d levels", maxYAMLDepth))
	}
	if t := strayAlias(tokens); t != nil {
		return nil, y.at(t, "YAML takes a value that starts with * for an alias; put it in quotes")
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, y.locate(err)
	}
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if y.root != nil {
			return nil, y.at(doc.Body.GetToken(), "a second YAML document starts here; keep one to a file")
		}
		y.root = doc.Body
	}
	if y.root == nil {
		return nil, fmt.Errorf("%s: the file is empty", path)
	}
	size := &expansion{anchors: map[string]int{}}
	if ast.Walk(size, y.root); size.nodes > maxYAMLNodes {
		return nil, fmt.Errorf("%s: expands past the limit of %d values", path, maxYAMLNodes)
	}
	return y, nil
}

// Decode fills into from the document, refusing keys that T does not have.
func Decode[T any](y *YAML, into *T) (err error) {
	// The decoder panics on a few odd documents, such as a tag with no value.
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("%s: cannot be read as YAML; look for a stray !, & or *", y.path)
		}
	}()
	return y.locate(yaml.NodeToValue(y.root, into, yaml.Strict()))
}

func (y *YAML) node(path string) ast.Node {
	p, err := yaml.PathString(path)
	if err != nil {
		return nil
	}
	node, err := p.FilterNode(y.root)
	if err != nil {
		return nil
	}
	return node
}

// Text returns the single value at a path as it was typed, or "".
func (y *YAML) Text(path string) string {
	if node, ok := y.node(path).(ast.ScalarNode); ok && node.Type() != ast.NullType {
		return node.GetToken().Value
	}
	return ""
}

// Line returns the line of the value at a path such as "$.tools[2]", or 0.
func (y *YAML) Line(path string) int {
	if node := y.node(path); node != nil {
		return node.GetToken().Position.Line
	}
	return 0
}

// Place names the file and, if it is there, the line of the value at path.
func (y *YAML) Place(path string) string {
	if line := y.Line(path); line > 0 {
		return fmt.Sprintf("%s:%d", y.path, line)
	}
	return y.path
}

func (y *YAML) locate(err error) error {
	var located yaml.Error
	switch {
	case err == nil:
		return nil
	case errors.As(err, &located) && located.GetToken() != nil:
		_, syntax := errors.AsType[*yaml.SyntaxError](err)
		return y.at(located.GetToken(), Problem(located)+lineHint(y.lineOf(located.GetToken()), syntax))
	}
	return fmt.Errorf("%s: %w", y.path, err)
}

func (y *YAML) lineOf(t *token.Token) string {
	if lines := bytes.Split(y.data, []byte("\n")); t.Position.Line <= len(lines) {
		return string(lines[max(t.Position.Line-1, 0)])
	}
	return ""
}

func (y *YAML) at(t *token.Token, message string) error {
	return fmt.Errorf("%s:%d:%d: %s", y.path, t.Position.Line, t.Position.Column, message)
}

// strayAlias finds an alias with no anchor, which is nearly always an unquoted glob.
func strayAlias(tokens token.Tokens) *token.Token {
	anchors := map[string]bool{}
	for _, t := range tokens {
		switch {
		case t.Type == token.AnchorType && t.Next != nil:
			anchors[t.Next.Value] = true
		case t.Type == token.AliasType && (t.Next == nil || !anchors[t.Next.Value]):
			return t
		}
	}
	return nil
}
