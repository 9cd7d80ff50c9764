package cli

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// fillHeaders reads the --header flags. Its errors quote no value, nor anything that could be one.
func fillHeaders(flags []string) (http.Header, error) {
	variable := regexp.MustCompile(`\$\{[A-Za-z_][A-Za-z0-9_]*\}`)
	reserved := []string{"Host", "Accept", "Accept-Encoding", "Connection", "Content-Encoding", "Content-Length", "Content-Type", "Transfer-Encoding",
		"Last-Event-Id", "Mcp-Session-Id", "Mcp-Protocol-Version", "Mcp-Method", "Mcp-Name"}
	headers := http.Header{}
	for i, flag := range flags {
		name, value, found := strings.Cut(flag, ":")
		switch name = http.CanonicalHeaderKey(name); {
		case !found || !httpguts.ValidHeaderFieldName(name):
			return nil, fmt.Errorf("--header number %d must be written as 'Name: ${VARIABLE}'", i+1)
		case slices.Contains(reserved, name):
			return nil, fmt.Errorf("--header %s cannot be set, because the protocol sets it; leave it out", name)
		case strings.Contains(variable.ReplaceAllString(value, ""), "${"):
			return nil, fmt.Errorf("--header %s has a ${ that does not start a variable; write one as ${NAME}", name)
		}
		for _, use := range variable.FindAllString(value, -1) {
			if os.Getenv(use[2:len(use)-1]) == "" {
				return nil, fmt.Errorf("--header %s needs %s, which is unset or empty; export it, or set it under env in the client's entry for this server", name, use)
			}
		}
		value = strings.TrimSpace(variable.ReplaceAllStringFunc(value, func(use string) string { return os.Getenv(use[2 : len(use)-1]) }))
		if !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("--header %s would hold a line break or another control character", name)
		}
		headers.Add(name, value)
	}
	return headers, nil
}

// markSecret puts headers in our own environment under their names, from which the guard learns
// which values are secrets. A server that echoes its credential then shows it to nobody.
func markSecret(headers http.Header) error {
	for name, values := range headers {
		for i, value := range values {
			credential := value[strings.LastIndexByte(value, ' ')+1:] // after any scheme
			if err := os.Setenv(fmt.Sprintf("STOCKADE_HEADER_%d_%s", i, strings.ToUpper(strings.ReplaceAll(name, "-", "_"))), credential); err != nil {
				return err
			}
		}
	}
	return nil
}
