//go:build linux

package clients

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

func TestOnATerminal(t *testing.T) {
	for _, c := range []struct {
		name, typed, meanwhile, says string
		status                       int
	}{
		{"yes", "Y\n", "", "Changed 1 file", 0},
		{"enter", "\n", "", "nothing was changed", 1},
		{"end of input", "\x04", "", "nothing was changed", 1},
		{"edited meanwhile", "y\n", " ", "changed since the preview", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			u.write(cursor, plain)
			cmd := u.command("install")
			terminal := testkit.OnTerminal(t, cmd)
			screen := bufio.NewReader(terminal)
			if preview, err := screen.ReadString('?'); err != nil || !strings.Contains(preview, "wrap   a") {
				t.Fatalf("%v:\n%s", err, preview)
			}
			u.write(cursor, u.read(cursor)+c.meanwhile)
			fmt.Fprint(terminal, c.typed)
			rest, _ := io.ReadAll(screen) // a terminal ends with an error
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != c.status || !strings.Contains(string(rest), c.says) {
				t.Errorf("%v:\n%s", err, rest)
			}
			if c.status != 0 {
				u.expect(cursor, plain+c.meanwhile)
				if _, err := os.Stat(u.path("state")); err == nil {
					t.Error("a state folder was made")
				}
			}
		})
	}
}
