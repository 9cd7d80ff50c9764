package corpus

import "embed"

// Servers holds servers/, the MCP servers that scanners are measured on, and
// sources.yaml, the advisories and attack types that they model.
//
//go:embed servers sources.yaml
var Servers embed.FS
