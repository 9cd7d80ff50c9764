package policy

import (
	"cmp"
	"fmt"
)

// Pins holds the actions for definitions that drift.
type Pins struct {
	// Changed is for a tool, or a server's instructions, that differs from its pin.
	Changed Action `yaml:"changed"`
	// Shadowing is for a tool that has the name of another server's.
	Shadowing Action `yaml:"shadowing"`
}

func (l *loader) pins(file Pins) Pins {
	// There is no review: a person accepts a definition, and not one call of it.
	setting := func(key string, a Action) Action {
		if a != Allow && a != Warn && a != Deny {
			l.check(key, fmt.Errorf("must be allow, warn or deny, not %q", a))
		}
		return a
	}
	return Pins{
		Changed:   setting("pins.changed", cmp.Or(file.Changed, Deny)),
		Shadowing: setting("pins.shadowing", cmp.Or(file.Shadowing, Warn)),
	}
}
