package taint

import (
	"strings"

	"stockade.example/stockade/internal/scan/ir"
)

// joinPath joins a path's parts. Where an absolute part does not start again from the root, it is under.
func (in *interpreter) joinPath(n *ir.Node, parts []*value, under bool) *value {
	result := &value{}
	hasBase := false
	for i, part := range parts {
		part = part.flat()
		if i > 0 {
			part = in.traced(part, n, "joined to a folder").changed(func(f *flow) {
				if f.safe, f.view = f.safe|noLeadingDash|knownHost, f.view&^normalised; under {
					f.safe |= noLeadingSlash
				}
				if hasBase {
					f.view |= based
				}
			})
		}
		if i == 0 {
			result.marks = part.marks & noConfine
		}
		hasBase = hasBase || len(part.flows) == 0 && part.marks&noConfine == 0 && i == 0 || part.seenAs(based)
		result.flows = joinFlows(result.flows, part.flows)
	}
	if len(parts) > 1 && !parts[len(parts)-1].isTainted() && strings.Contains(parts[len(parts)-1].text, ".") {
		result = seen(result, folderOnly)
	}
	if len(parts) == 1 {
		result.text = parts[0].text
	} else if len(parts) > 1 && len(result.flows) == 0 {
		result.text = hole + "/" + parts[len(parts)-1].text + hole[:max(0, 1-len(parts[len(parts)-1].text))]
	}
	return seen(result, pathObject)
}

// parseURL is also new URL(reference, base), where a reference may name a host of its own.
func (in *interpreter) parseURL(reference, base *value) *value {
	parsed := reference.flat()
	if base != nil {
		if start, _, _ := strings.Cut(parsed.text, untrustedHole); len(start) > 1 && !strings.HasSuffix(start, "//") && !strings.HasPrefix(start, "http") {
			parsed = parsed.changed(func(f *flow) { f.safe |= knownHost | knownScheme })
		}
		parsed = &value{flows: joinFlows(parsed.flows, base.flows)}
	}
	return seen(parsed, parsedURL)
}
