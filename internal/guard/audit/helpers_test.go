package audit

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func record(n int) Record {
	return Record{
		Session: "s1", Server: "files", Kind: "tool_call", Tool: "read_file", Verdict: "deny",
		Rule: "paths", Reason: "the path is outside workspace/public", Threat: "path_traversal", Risk: 3,
		Arguments: fmt.Appendf(nil, `{"path":"workspace/private/%d.txt"}`, n),
	}
}

// A folder is an audit folder under test.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) open(t testing.TB) *Log {
	t.Helper()
	l, err := Open(string(f))
	check(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

// session appends n records and a checkpoint, as one run of the guard does.
func (f folder) session(t failer, n int) {
	t.Helper()
	l, err := Open(string(f))
	check(t, err)
	for i := range n {
		check(t, l.Append(record(i)))
	}
	check(t, l.Close())
}

// crash appends n records that nothing signs.
func (f folder) crash(t failer, n int) {
	t.Helper()
	c := newChain(string(f))
	for i := range n {
		members, err := record(i).members()
		check(t, err)
		check(t, c.turn(func() error { return c.add(typeDecision, members, nil) }))
	}
	check(t, c.close())
}

func (f folder) read(t failer, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(f.path(name))
	check(t, err)
	return data
}

func (f folder) write(t failer, name string, parts ...[]byte) {
	t.Helper()
	check(t, os.WriteFile(f.path(name), bytes.Join(parts, nil), 0o600))
}

func (f folder) lines(t failer) [][]byte {
	t.Helper()
	return slices.Collect(bytes.Lines(f.read(t, LogName)))
}

func (f folder) verify(t failer) *Verification {
	t.Helper()
	v, err := Verify(f.path(LogName), "")
	check(t, err)
	return v
}

func (f folder) wantIntact(t failer, records, unsigned int, torn ...int) {
	t.Helper()
	v := f.verify(t)
	sameTorn := slices.EqualFunc(v.Torn, torn, func(p Place, line int) bool { return p.Line == line })
	if len(v.Problems) > 0 || v.Records != records || v.Unsigned != unsigned || !sameTorn {
		t.Fatalf("got %+v, want intact with %d records, %d unsigned, torn %v", v, records, unsigned, torn)
	}
}

func (f folder) wantProblem(t failer, line int, what string) {
	t.Helper()
	v := f.verify(t)
	if len(v.Problems) == 0 || v.Problems[0].Line != line || !strings.Contains(v.Problems[0].What, what) {
		t.Fatalf("got %+v, want first a problem at line %d about %q", v.Problems, line, what)
	}
}

func wantError(t failer, err error, what string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), what) {
		t.Fatalf("got error %v, want one about %q", err, what)
	}
}
