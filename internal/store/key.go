package store

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
)

// A Print is a keyed fingerprint.
type Print [16]byte

// A Key makes fingerprints that are the same for every process on one store, and mean nothing without it.
type Key [sha256.Size]byte

// Print returns the fingerprint of a list of texts.
func (k Key) Print(parts ...string) Print {
	h := hmac.New(sha256.New, k[:])
	for _, part := range parts {
		h.Write(append(binary.AppendUvarint(nil, uint64(len(part))), part...))
	}
	return Print(h.Sum(nil))
}

// Key returns the store's key. Once it has succeeded, it needs no database.
func (s *Store) Key() (Key, error) {
	if c := s.connection.Load(); c != nil {
		return c.key, nil
	}
	var key Key
	err := s.do(func(_ context.Context, c *connection) error {
		key = c.key
		return nil
	})
	return key, err
}

func loadKey(ctx context.Context, db *sql.DB, pepper []byte, e engine) (Key, error) {
	salt, err := firstValue(ctx, db, "salt", []byte(rand.Text()))
	if err != nil {
		return Key{}, err
	}
	h := hmac.New(sha256.New, pepper)
	h.Write(salt)
	key := Key(h.Sum(nil))
	// A lost key file only ends the sessions of the day. Replicas with two keys would never see each other's.
	if _, shared := e.(postgres); shared {
		ours := key.Print("check")
		theirs, err := firstValue(ctx, db, "check", ours[:])
		if err == nil && !bytes.Equal(theirs, ours[:]) {
			err = errors.New("it was set up with another STOCKADE_STORE_KEY; give every replica the same one")
		}
		return key, err
	}
	return key, nil
}

// firstValue returns the value that was first offered under a name.
func firstValue(ctx context.Context, db *sql.DB, name string, offer []byte) (value []byte, err error) {
	const query = `SELECT value FROM stockade_keys WHERE name = $1`
	if err = db.QueryRowContext(ctx, query, name).Scan(&value); !errors.Is(err, sql.ErrNoRows) {
		return value, err
	}
	if _, err = db.ExecContext(ctx, `INSERT INTO stockade_keys VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, offer); err == nil {
		err = db.QueryRowContext(ctx, query, name).Scan(&value)
	}
	return value, err
}
