// Package corpus embeds the bench's own cases. Their labels are model-labelled.
package corpus

import "embed"

// Files holds traffic/, the scenarios that guards are measured on.
//
//go:embed traffic
var Files embed.FS
