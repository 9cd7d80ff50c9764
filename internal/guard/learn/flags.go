package learn

import (
	"fmt"
	"slices"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/address"
)

// flags are what the log holds against calls, beside their own verdicts.
type flags struct {
	// definitions and results say why a tool, or the call with that ID, is flagged.
	definitions map[tool]string
	results     map[uint64]string
	// injected has the ID of each session's first suspected injection.
	injected map[string]uint64
	// held has the places that a session would have had to ask about. Observing lets
	// the first call to one through, and the guard then sees nothing new in the next.
	held map[sessionPlace]uint64
	// inward are the names that resolved to an address which is not allowed.
	inward map[string]uint64
}

type sessionPlace struct{ session, place string }

func newFlags() flags {
	return flags{map[tool]string{}, map[uint64]string{}, map[string]uint64{}, map[sessionPlace]uint64{}, map[string]uint64{}}
}

var fates = map[string]string{
	guard.Redact.String(): "redacted", guard.Review.String(): "held for review", guard.Deny.String(): "denied",
}

// fate returns what a policy with no exemptions, and nobody to approve, does to an event. It is "" if that passes unchanged.
func fate(r audit.Logged) string {
	if fate := fates[r.Enforced()]; fate != "" {
		return fmt.Sprintf("%s (%s)", fate, r.Rule)
	}
	if r.Rule == guard.RuleApproved {
		return "held for review, and a person approved it"
	}
	for _, f := range r.Findings {
		if fate := fates[f.Verdict]; fate != "" && f.Exempt {
			return fmt.Sprintf("%s but for an exemption (%s)", fate, f.Rule)
		}
	}
	return ""
}

func (f flags) survey(r audit.Logged) {
	kind, fate := guard.Kind(r.Kind), fate(r)
	suspect := slices.IndexFunc(r.Findings, func(f audit.Finding) bool { return f.Class == string(inspect.Injection) && !f.Exempt })
	switch {
	case kind == guard.ToolDefinition && len(r.Findings) > 0 && fate != "":
		f.definitions[toolOf(r)] = fmt.Sprintf("has a definition that is %s in decision %d", fate, r.ID)
	case kind == guard.ToolDefinition && suspect >= 0:
		f.definitions[toolOf(r)] = fmt.Sprintf("has a definition that is suspect (%s) in decision %d", r.Findings[suspect].Rule, r.ID)
		return // it is listed in every session, and is too doubtful to cost them all their hosts
	case kind == guard.Connection && fate != "":
		f.inward[r.Server] = r.ID
	case isCall(r):
		if slices.ContainsFunc(r.Findings, func(f audit.Finding) bool { return guard.AsksOnce(f.Rule) }) {
			for _, place := range r.To {
				if key := (sessionPlace{r.Session, place}); f.held[key] == 0 {
					f.held[key] = r.ID
				}
			}
		}
		return
	case r.Call != 0 && fate != "":
		f.results[r.Call] = "has a result that is " + fate
	}
	if suspect >= 0 && r.Session != "" && f.injected[r.Session] == 0 {
		f.injected[r.Session] = r.ID
	}
}

// flagged returns why a call is flagged, or "".
func (f flags) flagged(r audit.Logged) string {
	if why := f.definitions[toolOf(r)]; why != "" && guard.Kind(r.Kind) == guard.ToolCall {
		return why
	}
	if fate := fate(r); fate != "" {
		return "is " + fate
	}
	for _, place := range r.To {
		if id := f.held[sessionPlace{r.Session, place}]; id != 0 && id < r.ID {
			return fmt.Sprintf("goes where the call that is held in decision %d went", id)
		}
	}
	for _, to := range r.Destinations {
		if h, err := address.ParseHost(to.Host); err == nil && f.inward[h.Name] != 0 {
			return fmt.Sprintf("resolves to an address that is refused in decision %d", f.inward[h.Name])
		}
	}
	return f.results[r.ID]
}

func (f flags) followsInjection(r audit.Logged) bool {
	id := f.injected[r.Session]
	return id != 0 && id < r.ID
}
