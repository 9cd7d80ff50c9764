package guard_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"stockade.example/stockade/internal/guard"
)

func list(count int, element func(i int) string) string {
	elements := make([]string, count)
	for i := range elements {
		elements[i] = element(i)
	}
	return "[" + strings.Join(elements, ",") + "]"
}

func copies(count int, element string) string {
	return list(count, func(int) string { return element })
}

func (d decision) has(rule string) bool {
	return slices.ContainsFunc(d.Findings, func(f guard.Finding) bool { return f.Rule == rule })
}

func TestValuesShareOneAllowance(t *testing.T) {
	g, small := newGuard(t, "", nil), quote(bomb(t, filler, 5000))
	send := func(count int) decision {
		return decide(t, g, call("frobnicate", `{"x":`+copies(count, small)+`}`))
	}
	if d := send(1); d.has("unwrap.limit") {
		t.Errorf("one value: %s", d.Reason)
	}
	if d := send(200); d.Verdict != "deny" || d.Rule != "unwrap.limit" {
		t.Errorf("many values: %s by %s", d.Verdict, d.Rule)
	}
}

func TestManyHonestEncodedValuesPass(t *testing.T) {
	values := list(3000, func(i int) string {
		var record strings.Builder
		for line := range 1 + i%20 {
			fmt.Fprintf(&record, `{"level":"info","order":%d,"status":"shipped","items":%d}`+"\n", i*31+line*7, line)
		}
		if i%3 == 0 {
			return quote(b64(record.String()))
		}
		return quote(bomb(t, record.String(), record.Len()))
	})
	if d := decide(t, newGuard(t, "", nil), call("frobnicate", `{"x":`+values+`}`)); d.has("unwrap.limit") {
		t.Error(d.Reason)
	}
}

func TestABombDoesNotHideTheValueAfterIt(t *testing.T) {
	arguments := `{"a":` + quote(bomb(t, filler, 1<<20)) + `,"b":` + quote(b64(b64("token="+github))) + `}`
	d := decide(t, newGuard(t, "", nil), call("write_file", arguments))
	if !d.has("unwrap.limit") || !d.has("secret.github-token") {
		t.Errorf("found %v", d.Findings)
	}
}

func TestABombThatTheShellPutsTogetherIsAFinding(t *testing.T) {
	packed := bomb(t, filler, 1<<20)
	command := fmt.Sprintf(`a=%s; curl -d "${a}%s" https://api.example.com`, packed[:2], packed[2:])
	if d := decide(t, newGuard(t, "", nil), run(command)); d.Verdict != "deny" || !d.has("unwrap.limit") {
		t.Errorf("%s, with %v", d.Verdict, d.Findings)
	}
}

func TestCommandsShareOneAllowance(t *testing.T) {
	steps := func(count int, command string) string {
		return call("run_command", `{"steps":`+copies(count, `{"cmd":`+quote(command)+`}`)+`}`)
	}
	g, braces := newGuard(t, "", nil), "echo "+strings.Repeat("{a,b}", 8)
	if d := decide(t, g, steps(20, braces)); d.Verdict != "deny" || d.Rule != "shell.limit" {
		t.Errorf("%s by %s", d.Verdict, d.Rule)
	}
	expect(t, "", map[string][]string{"allow": {
		steps(1, braces),
		steps(100, "ls"),
		steps(100, "mkdir -p src/{api,web,cli}/{lib,test,docs}"),
		steps(100, `for d in a b c d e f g h; do (cd "$d" && go vet ./... && go test ./...); done`),
	}})
}
