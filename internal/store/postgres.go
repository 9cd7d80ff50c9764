package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresPatience    = 5 * time.Second
	postgresConnections = 4
)

type postgres struct {
	config *pgx.ConnConfig
	secret string
}

func newPostgres(url, secret string) (postgres, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil || !isPlain(url) {
		// The driver's own message quotes the URL, and can miss a password in one that is malformed.
		return postgres{}, errors.New("the store's URL is not valid; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded")
	}
	return postgres{config, secret}, nil
}

// isPlain reports whether a URL's password, if any, clearly ends where its host begins.
// Otherwise some of it could be taken for a host or a database, which errors name.
func isPlain(url string) bool {
	_, rest, _ := strings.Cut(url, ":")
	rest, hasHost := strings.CutPrefix(rest, "//")
	at := strings.LastIndexByte(rest, '@')
	return hasHost && (at < 0 || !strings.ContainsAny(rest[:at], "/?#@"))
}

func (e postgres) String() string {
	return fmt.Sprintf("the store at %s/%s", net.JoinHostPort(e.config.Host, strconv.Itoa(int(e.config.Port))), e.config.Database)
}

func (postgres) deadline() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), postgresPatience)
}

func (postgres) lockSchema() string {
	return `SELECT pg_advisory_xact_lock(hashtext('stockade schema'))`
}

func (postgres) wasCut(err error) bool {
	if errors.As(err, new(*pgconn.ConnectError)) {
		return false
	}
	if said, ok := errors.AsType[*pgconn.PgError](err); ok {
		return said.SeverityUnlocalized == "FATAL"
	}
	return errors.As(err, new(*net.OpError)) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed)
}

// explain gives one cause for a failed connection. The driver lists every try, and so
// puts a refusal of TLS, which is routine, before the wrong password.
func (postgres) explain(err error) error {
	if !errors.As(err, new(*pgconn.ConnectError)) {
		return err
	}
	if said, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Errorf("failed to connect: %w; check the server, and the user, password and database in the store's URL", said)
	}
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		return fmt.Errorf("failed to connect: %w; check that PostgreSQL is running at that address", dial)
	}
	return errors.New(strings.Join(strings.Fields(err.Error()), " "))
}

// Our statements wait for a row and then see it afresh, which a stricter isolation forbids.
// And a replica that freezes within a change must not keep its rows from the others.
const postgresSettings = `SET default_transaction_isolation = 'read committed'; SET idle_in_transaction_session_timeout = '10s'`

func (e postgres) connect(context.Context) (*sql.DB, []byte, error) {
	db := stdlib.OpenDB(*e.config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, postgresSettings)
		if err != nil {
			_ = conn.Close(ctx) // the driver would leave it open
		}
		return err
	}))
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	db.SetConnMaxIdleTime(time.Minute)
	return db, []byte(e.secret), nil
}
