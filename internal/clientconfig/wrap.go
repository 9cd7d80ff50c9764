package clientconfig

import (
	"cmp"
	"slices"
	"strings"

	"stockade.example/stockade/internal/home"
)

// Defaults stand in for what a Wrapper leaves empty.
type Defaults struct {
	Policy string // for a server that had no guard
	Home   string // for a server whose env would send the guard to another state folder
}

// Wrap puts w in front of each server that has no Obstacle, under the server's own name. In an entry
// that has a Wrapper already, it sets the program, and the policy and the state folder unless they are empty.
func (d *Document) Wrap(w Wrapper, usual Defaults) (*Document, error) {
	d, err := d.editEach(func(_ int, s Server) []edit {
		if old, ok := s.Wrapper(); ok {
			return d.update(s, old, w)
		}
		if s.Guarded() || s.Obstacle() != "" {
			return nil
		}
		own := Wrapper{Program: w.Program, Policy: cmp.Or(w.Policy, usual.Policy), Name: s.RuleName()}
		if s.URL.Text != "" {
			return d.wrapRemote(s, own)
		}
		return d.wrap(s, own)
	})
	if err != nil {
		return nil, err
	}
	return d.editEach(func(_ int, s Server) []edit {
		old, ok := s.Wrapper()
		dir := cmp.Or(w.Home, old.Home)
		if dir == "" && s.movesHome() {
			dir = usual.Home
		}
		if ok && dir != old.Home {
			return d.setHome(s.entry, dir)
		}
		return nil
	})
}

// movesHome reports whether s sets a variable by which home.Dir finds the state folder.
func (s Server) movesHome() bool {
	return slices.ContainsFunc(s.Env, func(v Setting) bool {
		return slices.Contains([]string{"HOME", "XDG_STATE_HOME", "LOCALAPPDATA"}, strings.ToUpper(v.Name))
	})
}

// wrap moves the command into the arguments as it is spelled, so that it can come back the same.
func (d *Document) wrap(s Server, w Wrapper) []edit {
	command, args := s.entry.get("command"), s.entry.get("args")
	items := quoteAll(w.Args(s)) + ", " + d.raw(command)
	if len(args.items) == 0 {
		return []edit{replace(command, quote(w.Program)), d.fill(s.entry, "args", "[]", items)}
	}
	first := d.skipTrivia(args.start + 1)
	return []edit{replace(command, quote(w.Program)), insert(first, items+d.separator(first))}
}

func (d *Document) update(s Server, old, w Wrapper) (edits []edit) {
	if old.Program != w.Program {
		edits = append(edits, replace(s.entry.get("command"), quote(w.Program)))
	}
	parts, _ := s.wrapping()
	args := s.entry.get("args").items
	switch i, given := parts.flags["--policy"]; {
	case w.Policy == "" || w.Policy == old.Policy:
	case given:
		edits = append(edits, replace(args[i], quote(strings.TrimSuffix(args[i].text, old.Policy)+w.Policy)))
	default:
		edits = append(edits, insert(args[1].start, quote("--policy")+", "+quote(w.Policy)+d.separator(args[1].start)))
	}
	return edits
}

func (d *Document) setHome(entry node, dir string) []edit {
	switch env := entry.get("env"); {
	case env.get(home.Variable).written():
		return []edit{replace(env.get(home.Variable), quote(dir))}
	case len(env.items) == 0:
		return []edit{d.fill(entry, "env", "{}", d.pair(home.Variable, quote(dir)))}
	case env.items[len(env.items)-1].written():
		return []edit{d.addAfter(env.items[len(env.items)-1], home.Variable, quote(dir))}
	}
	return nil
}

// Unwrap takes out every Wrapper. Backup, which may be nil, is the file before it was wrapped. It
// settles only what Wrap overwrote: a null, an empty list that has been laid out anew, or a state folder.
func (d *Document) Unwrap(backup *Document) (*Document, error) {
	var originals map[identity]Server
	if backup != nil {
		originals = backup.byIdentity()
	}
	d, err := d.unwrapRemotes()
	if err != nil {
		return nil, err
	}
	ids := d.identities()
	d, err = d.editEach(func(i int, s Server) []edit {
		env, before := s.entry.get("env"), originals[ids[i]].entry
		variable, was := env.get(home.Variable), before.get("env").get(home.Variable)
		switch _, wrapped := s.Wrapper(); {
		case !wrapped || !variable.written():
			return nil
		case was.written():
			return []edit{replace(variable, backup.raw(was))}
		case len(env.items) == 1 && env.written():
			return d.drain(s.entry, "env", before)
		}
		return d.remove(env, variable)
	})
	if err != nil {
		return nil, err
	}
	return d.editEach(func(i int, s Server) []edit {
		if _, wrapped := s.Wrapper(); !wrapped {
			return nil
		}
		parts, _ := s.wrapping()
		args := s.entry.get("args").items
		command := replace(s.entry.get("command"), d.raw(args[parts.command]))
		if len(args) == parts.command+1 {
			return append(d.drain(s.entry, "args", originals[ids[i]].entry), command)
		}
		return append(d.removeFirst(args[:parts.command+1]), command)
	})
}
