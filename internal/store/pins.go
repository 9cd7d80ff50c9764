package store

import (
	"context"
	"database/sql"
)

// A Pin is what is on record for one of a server's tools, or for its
// instructions. All of it must be valid UTF-8 with no NUL.
type Pin struct {
	Server, Item string
	// Revision counts its changes. It is 0 in a pin that has not been stored.
	Revision int64
	Data     string
}

// Pins returns every pin, in no order.
func (s *Store) Pins() ([]Pin, error) { return s.pins(`data`, ``) }

// PinHeads returns every pin without its data, in order.
func (s *Store) PinHeads() ([]Pin, error) { return s.pins(`''`, `ORDER BY server, item`) }

// Pin returns one pin. If there is none, its Revision is 0.
func (s *Store) Pin(server, item string) (Pin, error) {
	found, err := s.pins(`data`, `WHERE server = $1 AND item = $2`, server, item)
	if len(found) == 0 {
		return Pin{Server: server, Item: item}, err
	}
	return found[0], err
}

func (s *Store) pins(data, where string, args ...any) (pins []Pin, err error) {
	err = s.do(func(ctx context.Context, c *connection) error {
		rows, err := c.db.QueryContext(ctx, `SELECT server, item, revision, `+data+` FROM stockade_pins `+where, args...)
		pins, err = collect(rows, err, func(r *sql.Rows, p *Pin) error { return r.Scan(&p.Server, &p.Item, &p.Revision, &p.Data) })
		return err
	})
	return pins, err
}

// CountPins returns how many pins a server has.
func (s *Store) CountPins(server string) (n int, err error) {
	err = s.do(func(ctx context.Context, c *connection) error {
		return c.db.QueryRowContext(ctx, `SELECT COUNT(*) FROM stockade_pins WHERE server = $1`, server).Scan(&n)
	})
	return n, err
}

// SwapPin stores p's data, and reports false if the pin has changed since p was read.
func (s *Store) SwapPin(p Pin) (swapped bool, err error) {
	err = s.change(func(ctx context.Context, tx *sql.Tx) error {
		statement := `UPDATE stockade_pins SET revision = revision + 1, data = $4 WHERE server = $1 AND item = $2 AND revision = $3`
		if p.Revision == 0 {
			statement = `INSERT INTO stockade_pins VALUES ($1, $2, $3 + 1, $4) ON CONFLICT DO NOTHING`
		}
		swapped, err = changed(tx.ExecContext(ctx, statement, p.Server, p.Item, p.Revision, p.Data))
		return err
	})
	return swapped, err
}

// ForgetPins deletes a server's pins, and reports false if it had none.
func (s *Store) ForgetPins(server string) (forgot bool, err error) {
	err = s.change(func(ctx context.Context, tx *sql.Tx) error {
		forgot, err = changed(tx.ExecContext(ctx, `DELETE FROM stockade_pins WHERE server = $1`, server))
		return err
	})
	return forgot, err
}
