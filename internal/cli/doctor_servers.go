package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"stockade.example/stockade/internal/clientconfig"
	"stockade.example/stockade/internal/clients"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/safetext"
)

// A serverCensus says how the servers in clients' files stand. It leaves out those that are switched off.
type serverCensus struct {
	Guarded    int           `json:"guarded"`
	Unguarded  []serverFault `json:"unguarded"`
	Broken     []serverFault `json:"broken"`
	Unreadable []serverFault `json:"unreadable"`
}

type serverFault struct {
	Client string `json:"client"`
	File   string `json:"file"`
	Name   string `json:"name,omitempty"`
	Detail string `json:"detail"`
}

func takeCensus() serverCensus {
	c := serverCensus{Unguarded: []serverFault{}, Broken: []serverFault{}, Unreadable: []serverFault{}}
	backups, _ := clients.OwnBackups() // the check of the state folder reports it
	for _, f := range clients.Find(backups) {
		if f.Err != nil {
			c.Unreadable = append(c.Unreadable, serverFault{f.Client, f.Path, "", f.Err.Error()})
			continue
		}
		for _, s := range f.Before.Servers {
			switch missing := missingPart(s); {
			case s.Disabled:
			case !s.Guarded():
				c.Unguarded = append(c.Unguarded, serverFault{f.Client, f.Path, s.Name, cmp.Or(s.Obstacle(), "run 'stockade install'")})
			case missing != "":
				c.Broken = append(c.Broken, serverFault{f.Client, f.Path, s.Name, missing})
			default:
				c.Guarded++
			}
		}
	}
	return c
}

// missingPart says why a wrapped server cannot start, or is empty.
func missingPart(s clientconfig.Server) string {
	w, wrapped := s.Wrapper()
	if !wrapped {
		return ""
	}
	if _, err := os.Stat(w.Program); err != nil {
		return "there is no program " + w.Program + "; run 'stockade install'"
	}
	return policyFault(w.Policy)
}

// policyFault says why no guard could start with a policy file, or is empty.
// It quotes nothing of the file, since a project's config could name any.
func policyFault(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "there is no policy " + path + "; run 'stockade install --policy FILE'"
	}
	if _, err := policy.Load(path); err != nil {
		return "the policy " + path + " has a fault; run 'stockade policy validate' on it"
	}
	return ""
}

func (c serverCensus) print(w io.Writer) {
	if all := c.Guarded + len(c.Unguarded) + len(c.Broken); all > 0 {
		fmt.Fprintf(w, "\nGuarded: %d of %s in your clients' files.\n", c.Guarded, counted(all, "MCP server"))
	} else {
		fmt.Fprintln(w, "\nFound no MCP server in your clients' files.")
	}
	list := func(status string, faults []serverFault) {
		for _, f := range faults {
			what := f.Client + ", " + f.File
			if f.Name != "" {
				what = safetext.Clip(f.Name, 200) + " (" + what + ")"
			}
			fmt.Fprintf(w, "%-12s %s: %s\n", status, safetext.Visible(what), safetext.Line(f.Detail))
		}
	}
	list("unguarded", c.Unguarded)
	list("broken", c.Broken)
	list("unreadable", c.Unreadable)
}
