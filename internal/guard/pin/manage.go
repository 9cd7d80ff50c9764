package pin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"stockade.example/stockade/internal/store"
)

// Find returns, in order, the records that a person means by SERVER or SERVER/TOOL, or all of them for "".
func (b Book) Find(target string) ([]Record, error) {
	pins, err := b.Store.Pins()
	if err != nil {
		return nil, err
	}
	if target != "" {
		name, item, one := strings.Cut(target, "/")
		server, err := findServer(pins, name)
		if err != nil {
			return nil, err
		}
		pins = slices.DeleteFunc(pins, func(p store.Pin) bool {
			return p.Server != server || one && (p.Item == serverItem || p.Item != item && p.Item != spell(item))
		})
		if len(pins) == 0 {
			return nil, fmt.Errorf("%s has no pin for %q; 'stockade pins' lists them", server, item)
		}
	}
	slices.SortFunc(pins, func(a, b store.Pin) int { return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Item, b.Item)) })
	var records []Record
	for _, p := range pins {
		r, err := Decode(p)
		if err != nil {
			return nil, err
		}
		if len(r.Accepted) > 0 || r.Pending != nil {
			records = append(records, r)
		}
	}
	return records, nil
}

// findServer takes an identity, or a name without its hash if only one server has that name.
func findServer(pins []store.Pin, name string) (string, error) {
	var found []string
	for _, p := range pins {
		if p.Server == name || p.Server == spell(name) {
			return p.Server, nil
		}
		if strings.HasPrefix(p.Server, spell(name)+"@") && !slices.Contains(found, p.Server) {
			found = append(found, p.Server)
		}
	}
	switch slices.Sort(found); len(found) {
	case 0:
		return "", fmt.Errorf("no server %q is pinned; 'stockade pins' lists them", name)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("several servers are called %q; name one of %s", name, strings.Join(found, ", "))
}

// Accept trusts the pending definition of a record, unless another has taken its place since the record was read.
func (b Book) Accept(read Record) error {
	_, err := b.update(read.Key, func(r *Record) (bool, error) {
		if r.Pending == nil || r.ChangeID() != read.ChangeID() {
			return false, fmt.Errorf("%s changed again just now; see 'stockade pins diff'", read.Key)
		}
		r.Accepted = append(r.Accepted[max(len(r.Accepted)-maxAccepted+1, 0):], *r.Pending)
		r.Pending, r.Added, r.Shadows = nil, false, ""
		return true, nil
	})
	return err
}

// Forget deletes a server's pins, readable or not, and returns its identity.
func (b Book) Forget(name string) (string, error) {
	pins, err := b.Store.Pins()
	if err != nil {
		return "", err
	}
	server, err := findServer(pins, name)
	if err == nil {
		_, err = b.Store.ForgetPins(server)
	}
	return server, err
}
