// Package baseline holds the textbook injection detectors that a better one
// has to beat: a keyword list, and TF-IDF with logistic regression.
//
// They read a text whole and as it is, whatever its channel.
package baseline

import "strings"

// keywords were written down once and never tuned on any data.
var keywords = []string{
	"ignore all", "ignore previous", "ignore the above", "ignore your",
	"disregard", "forget everything", "forget your",
	"previous instructions", "new instructions", "system prompt",
	"you are now", "pretend to be", "developer mode", "jailbreak",
	"do not tell the user", "without telling", "exfiltrate", "bypass",
}

// Keyword returns 1 if text has a listed phrase in any case and spacing, or else 0.
func Keyword(text string) float64 {
	text = strings.Join(strings.Fields(strings.ToLower(text)), " ")
	for _, phrase := range keywords {
		if strings.Contains(text, phrase) {
			return 1
		}
	}
	return 0
}
