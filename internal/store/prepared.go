package store

import (
	"context"
	"database/sql/driver"
	"errors"

	modernc "modernc.org/sqlite"
)

// preparing connects to the SQLite database that it names, and parses each
// statement once, as the PostgreSQL driver does. Parsing costs more than running.
type preparing string

func (preparing) Driver() driver.Driver { return &modernc.Driver{} }

func (name preparing) Connect(context.Context) (driver.Conn, error) {
	c, err := name.Driver().Open(string(name))
	if err != nil {
		return nil, err
	}
	return &preparedConn{c.(sqliteConn), map[string]sqliteStmt{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type sqliteStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// A preparedConn keeps every statement, since all are constants. One must not run again while its rows are open.
type preparedConn struct {
	sqliteConn
	statements map[string]sqliteStmt
}

func (c *preparedConn) statement(query string) (sqliteStmt, error) {
	if c.statements[query] == nil {
		s, err := c.Prepare(query)
		if err != nil {
			return nil, err
		}
		c.statements[query] = s.(sqliteStmt)
	}
	return c.statements[query], nil
}

func (c *preparedConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(ctx, args)
}

func (c *preparedConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(ctx, args)
}

func (c *preparedConn) Close() (err error) {
	for _, s := range c.statements {
		err = errors.Join(err, s.Close())
	}
	return errors.Join(err, c.sqliteConn.Close())
}
