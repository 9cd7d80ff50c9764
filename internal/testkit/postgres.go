package testkit

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// PostgresPassword is the password in the URL of every server that is started here.
const PostgresPassword = "quiet-heron-4417"

// A PostgresServer is a real PostgreSQL on a private socket.
type PostgresServer struct {
	// URL names an empty database.
	URL string

	programs, dir string
	owner         account
	running       *exec.Cmd
	ended         chan struct{}
}

// Postgres starts a server that is the test's own, and ends with it. A test that
// needs no outage is quicker with PostgresURL.
func Postgres(t testing.TB) *PostgresServer {
	t.Helper()
	p, err := newPostgres(postgresPrograms(t))
	t.Cleanup(p.remove)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// postgresPrograms returns the folder of initdb, which Debian keeps off PATH.
func postgresPrograms(t testing.TB) string {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	for _, path := range slices.Backward(found) {
		if path, err := filepath.EvalSymlinks(path); err == nil && canRunPostgres {
			return filepath.Dir(path)
		}
	}
	Missing(t, "this test needs PostgreSQL's initdb and postgres on PATH, on Linux or macOS")
	return ""
}

// newPostgres always returns a server to remove.
func newPostgres(programs string) (*PostgresServer, error) {
	p := &PostgresServer{programs: programs}
	var err error
	// A socket's path must be short, and open to the server's account. A test's own folder may be neither.
	if p.dir, err = os.MkdirTemp("/tmp", "stockade-pg"); err != nil {
		return p, err
	}
	p.URL = fmt.Sprintf("postgres://stockade:%s@/postgres?host=%s&port=5432&sslmode=disable", PostgresPassword, url.QueryEscape(p.dir))
	password := filepath.Join(p.dir, "password")
	if p.owner, err = unprivileged(); err != nil {
		return p, err
	}
	if err := errors.Join(os.WriteFile(password, []byte(PostgresPassword), 0o600), p.owner.give(p.dir), p.owner.give(password)); err != nil {
		return p, err
	}
	initdb := p.command("initdb", "--pgdata=data", "--username=stockade", "--pwfile="+password, "--auth=password", "--encoding=UTF8", "--locale=C", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		return p, fmt.Errorf("initdb: %w\n%s", err, out)
	}
	return p, p.start()
}

func (p *PostgresServer) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.programs, name), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.dir, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}, p.owner.attributes()
	return cmd
}

// Start returns once a stopped server answers again.
func (p *PostgresServer) Start(t testing.TB) {
	t.Helper()
	if err := p.start(); err != nil {
		t.Fatal(err)
	}
}

func (p *PostgresServer) start() error {
	if p.running != nil {
		return nil
	}
	log, err := os.Create(filepath.Join(p.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close() //nolint:errcheck // the server has its own copy
	cmd, ended := p.command("postgres", "-D", "data", "-k", p.dir, "-p", "5432", "-h", "", "-F", "-N", "200", "-B", "16MB"), make(chan struct{})
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	p.running, p.ended = cmd, ended
	for patience := time.After(time.Minute); ; {
		if err = postgresExec(p.URL, "SELECT 1"); err == nil {
			return nil
		}
		select {
		case <-time.After(10 * time.Millisecond):
			continue
		case <-ended:
		case <-patience:
		}
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("PostgreSQL did not start: %w\n%s", err, said)
	}
}

// Stop cuts every connection, and returns once the server has ended. Its data stays.
func (p *PostgresServer) Stop() { p.end(os.Interrupt) } // its "fast" shutdown

// Crash is Stop with no goodbye and no checkpoint, so the next start is a recovery.
func (p *PostgresServer) Crash() { p.end(syscall.SIGQUIT) }

func (p *PostgresServer) end(how os.Signal) {
	if p.running != nil {
		_ = p.running.Process.Signal(how)
		<-p.ended
		p.running = nil
	}
}

func (p *PostgresServer) remove() {
	p.Stop()
	_ = os.RemoveAll(p.dir)
}

func postgresExec(url, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
