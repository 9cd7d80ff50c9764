package pin

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"stockade.example/stockade/internal/store"
)

// A Book holds the pins of one store. It is safe for concurrent use, across processes too.
type Book struct{ Store *store.Store }

// ErrFull reports a server that has MaxPins already.
var ErrFull = fmt.Errorf("its server is at the limit of %d pins", MaxPins)

// firstListing is how long a server's first tool list may stay unfinished.
const firstListing = 10 * time.Minute

// Read returns a record, which is empty if nothing is pinned.
func (b Book) Read(k Key) (Record, error) {
	p, err := b.Store.Pin(k.Server, k.Item)
	if err != nil {
		return Record{}, err
	}
	return Decode(p)
}

// update applies edit to a record, and stores it if edit reports a change. It starts again if another process was quicker.
func (b Book) update(k Key, edit func(*Record) (bool, error)) (Record, error) {
	const attempts = 100
	for range attempts {
		p, err := b.Store.Pin(k.Server, k.Item)
		if err != nil {
			return Record{}, err
		}
		r, err := Decode(p)
		if err != nil {
			return r, err
		}
		if changed, err := edit(&r); !changed || err != nil {
			return r, err
		}
		if !r.exists() {
			r.Since = time.Now().UTC()
		}
		r.Version = Version
		data, err := json.Marshal(r, lenient)
		if err != nil {
			return r, err
		}
		p.Data = string(data)
		if swapped, err := b.Store.SwapPin(p); swapped || err != nil {
			return r, err
		}
	}
	return Record{}, errors.New("the pin " + k.String() + " keeps changing")
}

// See records that a server shows d. Unless the record that it returns has a
// pending change, d is accepted, or was flagged at first sight and is not
// pinned. First is whether this was that first sight.
func (b Book) See(k Key, d Definition) (r Record, first bool, err error) {
	r, err = b.update(k, func(r *Record) (bool, error) {
		switch first = !r.exists(); {
		case first && d.Flagged != "":
			return false, nil
		case first:
			r.Accepted = []Definition{d}
			return true, b.admit(r)
		case slices.ContainsFunc(r.Accepted, d.same):
			return r.withdraw(), nil
		case r.Pending != nil && r.Pending.same(d):
			return false, nil
		}
		r.Pending = &d
		return true, nil
	})
	return r, first, err
}

func (r *Record) withdraw() bool {
	had := r.Pending != nil
	r.Pending = nil
	return had
}

// admit checks that there is room for a new tool, and notes whether it comes late.
func (b Book) admit(r *Record) error {
	if r.Key.Item == instructionsItem {
		return nil
	}
	server, err := b.update(Key{r.Key.Server, serverItem}, func(s *Record) (bool, error) { return !s.exists(), nil })
	if err != nil {
		return err
	}
	r.Added = server.Listed || time.Since(server.Since) > firstListing
	n, err := b.Store.CountPins(r.Key.Server)
	if err == nil && n > MaxPins { // one of them is the server's own record
		return ErrFull
	}
	return err
}

// SeeNothing records that a server no longer shows an item, or never did. If it does so later, that is a change.
func (b Book) SeeNothing(k Key) error {
	_, err := b.update(k, func(r *Record) (bool, error) { return r.withdraw() || !r.exists(), nil })
	return err
}

// EndListing records that a server has shown all its tools, so that any other is an addition.
func (b Book) EndListing(server string) error {
	_, err := b.update(Key{spell(server), serverItem}, func(r *Record) (bool, error) {
		was := r.Listed
		r.Listed = true
		return !was, nil
	})
	return err
}

// Contest takes back the trust in a tool if it was added under a name that the tool other had first.
// It reports whether the tool now waits for a person on that ground.
func (b Book) Contest(k, other Key) (bool, error) {
	rival, err := b.Read(other)
	if err != nil {
		return false, err
	}
	r, err := b.update(k, func(r *Record) (bool, error) {
		if !r.Added || len(r.Accepted) == 0 || !rival.exists() || rival.Since.After(r.Since) {
			return false, nil
		}
		if r.Pending == nil {
			r.Pending = &r.Accepted[0]
		}
		r.Accepted, r.Shadows = nil, other.String()
		return true, nil
	})
	return r.Shadows != "", err
}

// Has reports whether an item is on record.
func (b Book) Has(k Key) bool {
	r, err := b.Read(k)
	return err == nil && r.exists()
}
