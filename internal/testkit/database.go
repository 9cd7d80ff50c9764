package testkit

import (
	"crypto/rand"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// packagePostgres serves all the tests of one package. Main removes it.
var packagePostgres struct {
	sync.Once
	server *PostgresServer
	err    error
}

// PostgresURL returns the URL of an empty schema that is the test's own. It is on the
// server that $STOCKADE_TEST_POSTGRES names, or else on one that is started here.
func PostgresURL(t testing.TB) string {
	t.Helper()
	server := sharedPostgres(t)
	u, err := url.Parse(server)
	if err != nil {
		t.Fatal("$STOCKADE_TEST_POSTGRES is not a URL")
	}
	schema := "test_" + strings.ToLower(rand.Text())
	if err := postgresExec(server, "CREATE SCHEMA "+schema); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := postgresExec(server, "DROP SCHEMA "+schema+" CASCADE"); err != nil {
			t.Error(err)
		}
	})
	query := u.Query()
	query.Set("options", "-csearch_path="+schema)
	u.RawQuery = query.Encode()
	return u.String()
}

func sharedPostgres(t testing.TB) string {
	t.Helper()
	if server := os.Getenv("STOCKADE_TEST_POSTGRES"); server != "" {
		return server
	}
	if binaryDir == "" { // no Main would stop it
		return Postgres(t).URL
	}
	programs, shared := postgresPrograms(t), &packagePostgres
	shared.Do(func() { shared.server, shared.err = newPostgres(programs) })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.server.URL
}

// PostgresDump returns what pg_dump says of a URL from this package.
func PostgresDump(t testing.TB, database string) []byte {
	t.Helper()
	cmd := exec.Command(filepath.Join(postgresPrograms(t), "pg_dump"), "--dbname="+database)
	if u, err := url.Parse(database); err == nil {
		if schema, ok := strings.CutPrefix(u.Query().Get("options"), "-csearch_path="); ok {
			cmd.Args = append(cmd.Args, "--schema="+schema)
		}
	}
	var said strings.Builder
	cmd.Stderr = &said
	dump, err := cmd.Output()
	if err != nil {
		t.Fatalf("pg_dump: %v\n%s", err, &said)
	}
	return dump
}

// EachStore runs a test twice, with the URL of an empty store of each kind.
func EachStore(t *testing.T, test func(t *testing.T, url string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, "sqlite:"+filepath.Join(t.TempDir(), "store.db")) })
	t.Run("postgres", func(t *testing.T) { test(t, PostgresURL(t)) })
}
