package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Settings are digests of the parts of a policy that change what inspection
// finds. Where two policies agree in them, what was found under one holds under the other.
type Settings struct {
	// Switches bear only on the event in hand.
	Switches string
	// Memory bears on what a session has learned, and so on later events too.
	Memory string
}

func (s Settings) String() string { return s.Switches + "." + s.Memory }

// ParseSettings is the reverse of String.
func ParseSettings(text string) Settings {
	switches, memory, _ := strings.Cut(text, ".")
	return Settings{switches, memory}
}

func (l *loader) settings(p *Policy, file policyFile) Settings {
	switches := []any{p.Inspection, p.BodyBytes}
	if p.Inspection.UnlistedTokens != Allow {
		switches = append(switches, file.Network.Allow)
	}
	n := file.Network
	memory := []any{
		p.Inspection.Examples, p.Injection.Warn, p.Injection.Redact, l.files, p.Flows.Mixed, p.Pins, p.MessageBytes,
		n.Models, n.NotModels, n.Uninspected,
	}
	for _, labels := range []Labels{p.Flows.Private, p.Flows.Untrusted, p.Flows.Outward, p.Flows.Trusted} {
		memory = append(memory, len(labels))
		for _, one := range labels {
			if memory = append(memory, one.match, one.roots, hostTexts(one.hosts)); one.when != nil {
				memory = append(memory, one.when.text)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file.Manifests)) {
		if m := file.Manifests[name]; m.ReadOnly != nil || m.DataClasses != nil || m.Impact != nil {
			memory = append(memory, name, m.DataClasses, orNil(m.ReadOnly), orNil(m.Impact))
		}
	}
	return Settings{digest(switches), digest(memory)}
}

func orNil[T any](p *T) any {
	if p == nil {
		return nil
	}
	return *p
}

func digest(values []any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%+v", values))
	return hex.EncodeToString(sum[:4])
}

func hostTexts(hosts []hostPattern) (texts []string) {
	for _, h := range hosts {
		texts = append(texts, h.text)
	}
	return texts
}
