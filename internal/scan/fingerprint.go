package scan

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/redact"
	"stockade.example/stockade/internal/strictjson"
)

// fingerprint names a finding by what it is, and not by its line's number. It hashes only text whose
// secrets are hidden, since a baseline is committed and a short password can be guessed from its hash.
// A change to what goes into it needs a new version of the baseline.
func fingerprint(f finding.Finding, quote string, definition strictjson.Value) string {
	substance := strings.Join(strings.Fields(quote), "")
	switch {
	case definition != nil:
		substance = redact.Text(string(definition.Canonical()))
	case len(f.Trace) == 0:
		// Its line may only be where a tool starts, and would not change with the poison under it.
		substance += f.Message
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{f.Rule, string(f.Severity), f.File, f.Tool, substance}))
	return fmt.Sprintf("%x", sum[:16])
}
