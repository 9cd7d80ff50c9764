package serve

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"stockade.example/stockade/internal/textfile"
)

// TokenVariable holds a listener's token.
const TokenVariable = "STOCKADE_TOKEN"

const (
	leastPublicToken = 16 // characters
	mostTokenBytes   = 1 << 20
)

// LoadTokens reads a file of tokens, one a line, or with no file the one in $STOCKADE_TOKEN, if any.
func LoadTokens(file string) ([]string, error) {
	if file == "" {
		return parseTokens("$"+TokenVariable, os.Getenv(TokenVariable))
	}
	text, err := textfile.Read(file, mostTokenBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read the tokens: %w", err)
	}
	tokens, err := parseTokens(file, string(text))
	if err == nil && len(tokens) == 0 {
		err = fmt.Errorf("%s holds no token; write one a line", file)
	}
	return tokens, err
}

func parseTokens(source, text string) (tokens []string, _ error) {
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' && source[0] != '$' {
			continue
		}
		if strings.ContainsFunc(line, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return nil, fmt.Errorf("%s:%d: a token is printable ASCII with no spaces", source, i+1)
		}
		tokens = append(tokens, line)
	}
	return tokens, nil
}

func checkPublicTokens(tokens []string) error {
	if len(tokens) == 0 {
		return errors.New("it needs a token: pass --token-file, or set " + TokenVariable)
	}
	if slices.ContainsFunc(tokens, func(t string) bool { return len(t) < leastPublicToken }) {
		return fmt.Errorf("each token needs at least %d characters; make one with: openssl rand -hex 24", leastPublicToken)
	}
	return nil
}
