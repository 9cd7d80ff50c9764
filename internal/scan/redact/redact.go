// Package redact keeps secrets out of what the scanner shows.
package redact

import (
	"os"
	"strings"
	"sync"

	"stockade.example/stockade/internal/inspect/secret"
)

// reach is how far outside a passage a secret in it may start or end.
const reach = 16 << 10

// A live server inherits our environment and may repeat it.
var secrets = sync.OnceValue(func() *secret.Scanner { return secret.NewScanner(os.Environ()) })

// Text replaces each secret in text with a marker.
func Text(text string) string { return Passage(text, 0, len(text)) }

// Passage is Text for text[start:end]. It reads past both ends, since a secret that is cut cannot be recognised.
func Passage(text string, start, end int) string {
	offset := max(start-reach, 0)
	var b strings.Builder
	for _, m := range secrets().Scan([]byte(text[offset:min(end+reach, len(text))]), nil) {
		from, to := offset+m.Start, offset+m.End
		if from < end && to > start && (m.Kind == secret.Credential || m.Kind == secret.Opaque || m.Kind == secret.Private || m.Kind == secret.Example) {
			b.WriteString(text[start:max(from, start)] + "[secret]")
			start = min(to, end)
		}
	}
	return b.String() + text[start:end]
}
