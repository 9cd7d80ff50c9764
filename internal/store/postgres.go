package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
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
	if err != nil {
		// The driver's own message quotes the URL, and can miss a password in one that is malformed.
		return postgres{}, errors.New("the store's URL is not valid; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded")
	}
	return postgres{config, secret}, nil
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

func (e postgres) connect(context.Context) (*sql.DB, []byte, error) {
	db := stdlib.OpenDB(*e.config)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	db.SetConnMaxIdleTime(time.Minute)
	return db, []byte(e.secret), nil
}
