package secret

const markerPrefix = "[REDACTED by Stockade: "

// MarkerRule is the rule of a finding of our own marker.
const MarkerRule = "secret.redaction-marker"

// MarkerFor returns the text that stands in for a secret found by rule.
func MarkerFor(rule string) string { return markerPrefix + rule + "]" }

// marker reads a redaction marker. One that was cut short still counts: written
// back, it would destroy the real value all the same.
func (p *pass) marker(at int) {
	end := nameChars.skip(p.text, at+len(markerPrefix), 80)
	if byteAt(p.text, end) == ']' {
		end++
	}
	p.add(newMatch(MarkerRule, Marker, byForm, at, end))
}
