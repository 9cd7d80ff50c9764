// Package feed carries decisions from replicas to a console, through the store.
//
// It is a view and no record: each replica's audit log has everything, and the
// feed drops what it must so that no call waits for it.
package feed

import (
	"stockade.example/stockade/internal/guard/audit"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/store"
)

const sealUse = "feed"

// A Replica is where decisions were made.
type Replica struct {
	Host string `json:"host"`
	// Log is the audit.Name of the log in which their IDs can be looked up.
	Log string `json:"log"`
}

// String is short, and tells apart two state folders on one host.
func (r Replica) String() string { return r.Host + "/" + r.Log[:min(len(r.Log), 4)] }

// A Batch is some decisions of one guard, as its log has them. The seal carries its version.
type Batch struct {
	Replica   Replica        `json:"replica"`
	Decisions []audit.Logged `json:"decisions"`
	// Missed counts those that the guard has dropped since its last batch.
	Missed int `json:"missed,omitzero"`
}

// A Reader returns each batch once, from the oldest that the store keeps.
type Reader struct {
	Store *store.Store
	// Unreadable counts the batches that were damaged, or of a newer version.
	Unreadable int
	last       int64
}

// Read calls visit for each batch that is new. It returns even if replicas keep ahead of it.
func (r *Reader) Read(visit func(Batch)) error {
	const pages = 16
	key, err := r.Store.Key()
	if err != nil {
		return err
	}
	for range pages {
		stored, err := r.Store.Published(r.last)
		if len(stored) == 0 {
			return err
		}
		for _, one := range stored {
			if batch, err := session.Unseal[Batch](key, sealUse, one.Data); err == nil {
				visit(batch)
			} else {
				r.Unreadable++
			}
			r.last = one.Seq
		}
	}
	return nil
}
