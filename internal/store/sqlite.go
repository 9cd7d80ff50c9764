package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"stockade.example/stockade/internal/atomicfile"
	"stockade.example/stockade/internal/filelock"
)

const sqlitePatience = 10 * time.Second

// sqlite is a database in a file, or in memory if it has no path.
type sqlite struct{ path string }

func (e sqlite) String() string { return strings.TrimSpace("the store " + e.path) }

// The busy time-out bounds every wait, and a context that can end costs the driver a goroutine a query.
func (sqlite) deadline() (context.Context, context.CancelFunc) {
	return context.Background(), func() {}
}

func (sqlite) lockSchema() string { return "" }

func (sqlite) wasCut(error) bool { return false }

var errReadOnly = errors.New("it cannot be written; mend its permissions, or name another with --store")

func (sqlite) explain(err error) error {
	if said, ok := errors.AsType[*driver.Error](err); ok {
		switch said.Code() & 0xff { // the rest refines it
		case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
			return fmt.Errorf("%w; stop the guards and move it aside to start afresh, without its pins", err)
		case codes.SQLITE_READONLY:
			return errReadOnly
		}
	}
	return err
}

func (e sqlite) connect(ctx context.Context) (*sql.DB, []byte, error) {
	if e.path == "" {
		db, err := openSQLite(ctx, ":memory:?_pragma=temp_store(memory)")
		return db, nil, err
	}
	if err := os.MkdirAll(filepath.Dir(e.path), 0o700); err != nil {
		return nil, nil, err
	}
	// SQLite would open a read-only file as such, and keep to that after it was mended.
	if info, err := os.Stat(e.path); err == nil && info.IsDir() {
		return nil, nil, errors.New("it is a folder; name a file")
	} else if err == nil && info.Mode()&0o200 == 0 {
		return nil, nil, errReadOnly
	}
	// SQLite does not wait its turn when it first sets up the write-ahead log.
	lock, err := os.OpenFile(e.path+"-lock", os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, nil, err
	}
	defer lock.Close() //nolint:errcheck // never written
	if err := filelock.Lock(lock, sqlitePatience); err != nil {
		return nil, nil, err
	}
	pepper, err := e.pepper()
	if err != nil {
		return nil, nil, err
	}
	// Left to itself, SQLite would make the file readable by everyone.
	if f, err := os.OpenFile(e.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = f.Close()
	}
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(e.path), "/"), RawQuery: fmt.Sprintf(
		"_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)", sqlitePatience.Milliseconds())}
	db, err := openSQLite(ctx, name.String())
	return db, pepper, err
}

func openSQLite(ctx context.Context, name string) (*sql.DB, error) {
	db := sql.OpenDB(preparing(name))
	db.SetMaxOpenConns(1) // writers queue here, which is fairer than SQLite's sleeping
	if err := db.PingContext(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// pepper keeps half of the key in a file of its own, so that a copy of the database says nothing by itself.
func (e sqlite) pepper() ([]byte, error) {
	path := e.path + "-key"
	pepper, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		pepper = []byte(rand.Text() + "\n")
		err = atomicfile.Write(path, pepper, 0o600)
	}
	return pepper, err
}
