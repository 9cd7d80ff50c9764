package soak

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"stockade.example/stockade/internal/guard/audit"
)

// A decision is as much of one as both a client and the log can tell.
type decision struct {
	about, way string
	outcome    string // passed, redacted, or the rule of a refusal
}

const (
	outward, inward  = "out", "in"
	passed, redacted = "passed", "redacted"
)

func decisionOf(l audit.Logged) decision {
	d := decision{refs.FindString(string(l.Arguments)), outward, l.Rule}
	switch l.Kind {
	case "tool_result":
		d.about, d.way = l.Tool, inward
	case "http_response":
		d.way = inward
	}
	switch l.Verdict {
	case "allow", "warn":
		d.outcome = passed
	case "redact":
		d.outcome = redacted
	}
	return d
}

func (s *site) logPath() string { return filepath.Join(s.home, "audit", audit.LogName) }

// checkLog returns how many decisions the clients saw, and fails unless the log has each.
func (r *run) checkLog() (seen int, err error) {
	logged, exposed := map[decision]int{}, 0
	damaged, err := audit.Each(r.logPath(), func(l audit.Logged) {
		if logged[decisionOf(l)]++; holdsSecret(string(marshal(l))) {
			exposed++
		}
	})
	faults := []error{err}
	if damaged+exposed > 0 {
		faults = append(faults, fmt.Errorf("%d lines of the log are damaged, and %d hold a secret", damaged, exposed))
	}
	for _, l := range r.lanes {
		missing, example := 0, decision{}
		for d, n := range l.seen {
			if seen += n; logged[d] < n {
				missing, example = missing+n-logged[d], d
			}
		}
		if missing > 0 {
			faults = append(faults, fmt.Errorf("%s: the log lacks %d decisions, such as %v", l.name, missing, example))
		}
	}
	return seen, errors.Join(faults...)
}

func (s *site) verifyLog() error {
	if out, err := s.stockade("audit", "verify").CombinedOutput(); err != nil {
		return fmt.Errorf("audit verify: %w\n%s", err, out)
	}
	return nil
}

func (r *run) checkSecrets() error {
	leaks, err := os.ReadFile(filepath.Join(r.far, leaksFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var faults []error
	arrived := map[string]int{}
	for _, lane := range strings.Fields(string(leaks)) {
		arrived[lane]++
	}
	for lane, n := range arrived {
		faults = append(faults, fmt.Errorf("%s: the upstream got a secret, %d times", lane, n))
	}
	for _, l := range r.lanes {
		if l.leaked > 0 {
			faults = append(faults, fmt.Errorf("%s: the client got a secret, %d times", l.name, l.leaked))
		}
	}
	if holdsSecret(r.diagnostics()) {
		faults = append(faults, errors.New("a guard printed a secret"))
	}
	return errors.Join(faults...)
}

// checkTraffic fails unless each lane got at least so many of each kind right, and none wrong while all was up.
func (r *run) checkTraffic(least int) error {
	var faults []error
	for _, l := range r.lanes {
		for k := range kinds {
			if l.right[k] < least {
				faults = append(faults, fmt.Errorf("%s: only %d %s messages went as they should, not %d", l.name, l.right[k], k, least))
			}
		}
		if n := len(l.surprises); n > 0 {
			faults = append(faults, fmt.Errorf("%s: %d wrong answers while nothing was down, first: %s", l.name, n, l.surprises[0]))
		}
	}
	return errors.Join(faults...)
}

// checkGuards fails if a guard that should last has ended, or if any has complained of itself.
func (s *site) checkGuards() error {
	var faults []error
	for name, p := range s.lasting {
		if _, err := usageOf(p.Pid); err != nil {
			faults = append(faults, fmt.Errorf("the %s has ended: %w", name, err))
		}
	}
	said := s.diagnostics()
	for _, sign := range []string{"panic", "DATA RACE"} {
		if at := strings.Index(said, sign); at >= 0 {
			faults = append(faults, fmt.Errorf("a guard said: %.2000s", said[at:]))
		}
	}
	return errors.Join(faults...)
}
