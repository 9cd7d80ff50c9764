package guard

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"sync"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/strictjson"
)

// Limits on the lists in a record's context.
const (
	recordedHosts = 64
	recordedDirs  = 32
	recordedFiles = 32
)

// workingDir is "" if it cannot be told.
var workingDir = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	return dir
})

// recordContext adds what learning and replaying need. a has copied the arguments.
func (g *Guard) recordContext(r *audit.Record, p *policy.Policy, e Event, d Decision, a *abridger) {
	hide := func(part string) {
		if !slices.Contains(r.Abridged, part) {
			r.Abridged = append(r.Abridged, part)
		}
	}
	r.Settings, r.Remote, r.Claims, r.Call = p.Settings.String(), e.Remote, d.claims.Words(), g.callOf(e)
	r.Part = e.Part
	if d.observed > Warn {
		r.Waived = d.observed.String()
	}
	if r.Tool != e.Tool {
		hide(audit.PartTool)
	}
	for _, name := range a.lost {
		hide(audit.PartArguments + "." + name)
	}
	if d.followed != nil && len(d.places) > 0 {
		hide(audit.PartArguments + ".*") // what it carried may lie beyond what was kept
	}
	if e.Dirs == nil && (e.Kind == ToolCall || e.Kind == ResourceRead || e.Kind == PromptGet) {
		e.Dirs = []string{workingDir()}
	}
	for i, dir := range e.Dirs {
		if i >= recordedDirs || dir == "" || g.scrub(dir) != dir {
			hide(audit.PartDirs)
		} else if !slices.Contains(r.Dirs, dir) {
			r.Dirs = append(r.Dirs, dir)
		}
	}
	for _, f := range d.files {
		name := policy.ArgumentName(f.argument)
		// A name is kept only if it has come through redaction.
		if len(r.Files) < recordedFiles && !slices.Contains(r.Files, name) && policy.ArgumentValues(strictjson.Value(r.Arguments), name) != nil {
			r.Files = append(r.Files, name)
		}
	}
	if !d.recordHosts(r, a.concealed, g.scrub) {
		hide(audit.PartHosts)
	}
}

// recordHosts reports whether it could name them all.
func (d Decision) recordHosts(r *audit.Record, concealed bool, scrub func(string) string) (whole bool) {
	whole = len(d.hosts) <= recordedHosts && len(d.reached) <= recordedHosts
	// A host's name may be what is leaking. Then it is kept only if it has come through redaction.
	leaks := concealed || d.secrets != noSecrets || d.followed != nil || r.Hides(audit.PartArguments+"."+urlKey)
	var kept []byte
	if leaks {
		kept = bytes.ToLower(r.Arguments)
	}
	shown := func(h address.Host) bool {
		ok := !leaks || bytes.Contains(kept, []byte(h.Name))
		if !ok {
			whole, r.Reason = false, strings.ReplaceAll(r.Reason, h.Name, "[redacted]")
			if strings.Contains(r.Fix, h.Name) {
				r.Fix = "" // it would not work without the name
			}
		}
		return ok
	}
	for _, h := range d.hosts[:min(len(d.hosts), recordedHosts)] {
		if shown(h) {
			r.Hosts = append(r.Hosts, h.String())
		}
	}
	for _, to := range d.reached[:min(len(d.reached), recordedHosts)] {
		if d.followed != nil || d.secrets == splitSecrets {
			to.path = audit.PartArguments // its keys may be what is leaking
		}
		if shown(to.host) {
			r.Destinations = append(r.Destinations, audit.Destination{Path: scrub(to.path), Host: to.host.String(), Rule: string(to.rule)})
		}
	}
	return whole
}

// callOf returns the ID of the call that an event answers or resumes, or 0.
func (g *Guard) callOf(e Event) uint64 {
	cause := e.Cause
	if e.Kind.outbound() {
		cause = e.Resumes
	} else if cause == nil && e.Kind == ToolResult && e.Session != "" {
		cause = g.causes.recall(e)
	}
	if cause == nil || cause.logged == nil {
		return 0
	}
	return cause.logged.Load()
}
