package guard

import (
	"bytes"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/safetext"
)

const (
	recordedPlaces = 8
	unnamedPlace   = "a place whose name is withheld"
)

// recordRoute says what a call reads and where it goes, from which a session's flows can be told.
func (d Decision) recordRoute(r *audit.Record) {
	if d.Cause != nil {
		for _, kind := range []struct {
			taint shell.Taint
			name  string
		}{{shell.Credentials, "credentials"}, {shell.Private, "private"}, {shell.Foreign, "untrusted"}} {
			if d.Cause.taint&kind.taint != 0 {
				r.Reads = append(r.Reads, kind.name)
			}
		}
	}
	if len(d.places) == 0 {
		return
	}
	// A place's name may be what is leaking, so it is kept only if it has come through redaction.
	kept := bytes.ToLower(slices.Concat(r.Arguments, []byte(" "+r.Server+" "+r.Tool)))
	for _, p := range d.places[:min(len(d.places), recordedPlaces)] {
		name := safetext.Clip(p.shown, 256)
		if !p.isShownBy(kept) {
			name = unnamedPlace
		}
		if !slices.Contains(r.To, name) {
			r.To = append(r.To, name)
		}
	}
}

// isShownBy reports whether a text in lower case has all of the place's name that came from the call.
func (p place) isShownBy(text []byte) bool {
	name := p.shown
	switch kind, rest, _ := strings.Cut(p.subject, " "); kind {
	case "":
		return true
	case "server", "tool":
		name = rest
	case "repository":
		name = strings.TrimPrefix(name, "the repository ")
	}
	for part := range strings.SplitSeq(strings.ToLower(name), "/") {
		if !bytes.Contains(text, []byte(part)) {
			return false
		}
	}
	return true
}
