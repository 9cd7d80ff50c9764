package target

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// checkPlaceholders refuses a placeholder that is misspelt, or that the command's transport leaves empty.
// Only a whole word is taken for a misspelling, since a script has braces of its own.
func checkPlaceholders(key string, command []string) error {
	all := []string{"{server}", "{name}", "{listen}", "{upstream}", "{scratch}"}
	filled := map[string][]string{
		"mcp_stdio": {"{server}", "{name}", "{scratch}"},
		"mcp_http":  {"{listen}", "{upstream}", "{name}", "{scratch}"},
		"proxy":     {"{listen}", "{scratch}"},
	}[key]
	braces := regexp.MustCompile(`\$?\{\w+\}`)
	for _, w := range command {
		for _, found := range braces.FindAllString(w, -1) {
			if (slices.Contains(all, found) || found == w && w[0] != '$') && !slices.Contains(filled, found) {
				return fmt.Errorf("%s has no placeholder %s; it takes %s", key, found, strings.Join(filled, ", "))
			}
		}
	}
	return nil
}
