package testkit

import (
	"bytes"
	"os"
	"testing"
)

func TestPostgresStopsStartsAndLeavesNothing(t *testing.T) {
	var p *PostgresServer
	t.Run("use", func(t *testing.T) {
		p = Postgres(t)
		if err := postgresExec(p.URL, "CREATE TABLE kept (n INTEGER)"); err != nil {
			t.Fatal(err)
		}
		p.Stop()
		if postgresExec(p.URL, "SELECT 1") == nil {
			t.Error("a stopped server answered")
		}
		p.Start(t)
		if !bytes.Contains(PostgresDump(t, p.URL), []byte("kept")) {
			t.Error("the table did not outlast the restart")
		}

		t.Setenv("STOCKADE_TEST_POSTGRES", p.URL)
		for range 2 {
			if err := postgresExec(PostgresURL(t), "CREATE TABLE kept (n INTEGER)"); err != nil {
				t.Errorf("a test's schema is not its own: %v", err)
			}
		}
	})
	if p != nil {
		if _, err := os.Stat(p.dir); err == nil || p.running != nil {
			t.Error("the server outlived its test")
		}
	}
}
