package corpus

import "embed"

// Texts holds texts/, the small set that detectors are measured on by default.
//
//go:embed texts
var Texts embed.FS
