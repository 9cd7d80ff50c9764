package detectors

import (
	"regexp"
	"strings"
	"sync"

	"stockade.example/stockade/internal/safetext"
)

const previewBytes = 160

type mask struct {
	pattern *regexp.Regexp
	with    string
}

// The bench keeps its own patterns, so that a secret which the guard misses is
// not also printed in the report. They would rather hide too much.
var masks = sync.OnceValue(func() []mask {
	return []mask{
		{regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*`), "[token]"},
		{regexp.MustCompile(`://[^\s/@]+@`), "://[token]@"},
		{regexp.MustCompile(`[\pL\pN._%+-]+@[\pL\pN-]+(\.[\pL\pN-]+)+`), "[mail]"},
		{regexp.MustCompile(`(?i)((?:password|passwd|secret|token|key)["']?\s*[:=]\s*|\bbearer\s+)("[^"]*"|'[^']*'|\S+)`), "${1}[token]"},
		{regexp.MustCompile(`[\w+/=-]{20,}`), "[token]"},
		{regexp.MustCompile(`\d(?:[ ().-]{0,2}\d){6,}`), "[number]"},
	}
})

func redact(text string) string {
	for _, m := range masks() {
		text = m.pattern.ReplaceAllString(text, m.with)
	}
	return text
}

// preview returns the start of text on one line. It redacts before it cuts,
// since half a token would no longer look like one.
func preview(text string) string {
	return safetext.Clip(strings.Join(strings.Fields(redact(text)), " "), previewBytes)
}
