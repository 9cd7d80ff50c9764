package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/testkit"
)

// tree makes pub/ and secret/ with links of every awkward kind between them.
func tree(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range []string{"pub/a/b", "pub/keys", "pub-evil", "secret/deep"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{
		"alias": "pub", "pub/out": "../secret/deep", "pub/in": "a/b", "pub/dangling": "../secret/new", "pub/loop": "loop", "pub/k": "keys",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			testkit.Missing(t, "this test needs symbolic links: "+err.Error())
		}
	}
	return dir
}

func callIn(dir, tool, args string) Call {
	return Call{Tool: tool, Arguments: strictjson.Value(strings.ReplaceAll(args, "DIR", filepath.ToSlash(dir))), Dirs: []string{filepath.Join(dir, "pub")}}
}

func TestRootsHold(t *testing.T) {
	dir := tree(t)
	t.Setenv("HOME", dir)
	// The root is itself a link, and a broad allow rule must not undo it.
	p := mustLoad(t, dir, `
tools:
  - {match: "*", action: allow}
  - {match: read, action: allow, paths: {path: [alias], edits.file: [alias]}}
  - {match: "*", action: deny, paths: {path: [pub/keys]}}
`)
	for want, calls := range map[Action][]string{
		Allow: {
			`"DIR/pub"`, `"DIR/pub/x"`, `"DIR/alias/x"`, `"DIR/pub/new/deeper/file"`, `"a/../x"`, `"DIR/pub/in/x"`, `"..x"`,
			`"file://DIR/pub/a%20b"`, `["a","b"]`, `"~/pub/x"`, `"100%.txt"`, `"$id.tsx"`, `"keysmith"`,
		},
		Deny: {
			`"DIR/pub/../secret"`, `"DIR/pub-evil/x"`, `"DIR/pub/out"`, `"DIR/pub/out/new"`, `"DIR/pub/dangling"`, `"DIR/pub/loop"`,
			`"DIR/pub/out/../x"`, `"DIR/pub/in/../../x"`, `"DIR/pub/new/../out/x"`, `"../secret"`, `["a","/etc/passwd"]`, `[["/etc"]]`,
			`"file:///etc/passwd"`, `"FILE://DIR/pub/%2e%2e/secret"`, `"file://host/DIR/pub"`, `"file://DIR/pub/x?/../../secret"`,
			`" file:///etc"`, `"https://a.test/x"`, `"~/secret"`, `"~root/x"`, `"$HOME/secret"`, `"..\\secret"`, `"%2e%2e/secret"`, `" /etc/passwd"`,
			`"a\u0000"`, `7`, `{"x":"/etc"}`, `"keys/id"`, `"k/id"`, `"a","Path":"/etc"`, `"a","edits":[{"file":"a"},{"file":"/etc"}]`,
		},
	} {
		for _, path := range calls {
			if got := p.Tool(callIn(dir, "read", `{"path":`+path+`}`)); got.Action != want {
				t.Errorf("%s: %+v, want %s", path, got, want)
			}
		}
	}
}

func TestRelativePathsMustHoldFromEveryFolder(t *testing.T) {
	dir := tree(t)
	p := mustLoad(t, dir, "tools: [{match: read, action: allow, paths: {path: [pub]}}]")
	call := callIn(dir, "read", `{"path":"secret/x"}`)
	call.Dirs = append(call.Dirs, dir)
	if got := p.Tool(call); got.Action != Deny {
		t.Errorf("got %+v", got)
	}
}

func TestPathRulesCombine(t *testing.T) {
	dir := tree(t)
	p := mustLoad(t, dir, `
tools:
  - {match: [read, write], action: allow, paths: {path: [pub]}}
  - {match: read, action: allow, paths: {path: [pub-evil]}}
  - {match: write, action: review, paths: {path: [pub/keys]}}
  - {match: move, action: review, paths: {from: [pub], to: [pub]}}
`)
	for _, c := range []struct {
		tool, args string
		want       Action
	}{
		{"read", `{"path":"DIR/pub-evil/x"}`, Allow},
		{"read", `{}`, Deny},
		{"read", `{"path":[]}`, Deny},
		{"write", `{"path":"a"}`, Allow},
		{"write", `{"path":["a","keys/b"]}`, Review},
		{"write", `{"path":["/etc","keys/b"]}`, Deny},
		{"move", `{"from":"a","to":"b"}`, Review},
		{"move", `{"from":"a","to":"/etc"}`, Deny},
	} {
		if got := p.Tool(callIn(dir, c.tool, c.args)); got.Action != c.want {
			t.Errorf("%s %s: %+v, want %s", c.tool, c.args, got, c.want)
		}
	}
}

func TestRootsCoverResourcesAndPrompts(t *testing.T) {
	dir := tree(t)
	p := mustLoad(t, dir, `
tools:
  - {match: read, action: allow, paths: {path: [pub]}}
  - {match: resources/read, action: deny, when: 'args.uri.startsWith("db://")'}
`)
	for uri, want := range map[string]Action{
		"file://DIR/pub/x": Allow, "demo://static/1": Allow, "db://users": Deny,
		"file://DIR/secret": Deny, "file://DIR/pub/out": Deny, "/etc/passwd": Deny, `fi\tle:///etc/passwd`: Deny,
	} {
		if got := p.Resource(callIn(dir, "", `{"uri":"`+uri+`"}`)); got.Action != want {
			t.Errorf("%s: %+v, want %s", uri, got, want)
		}
	}
	for args, want := range map[string]Action{
		`{"topic":"/etc"}`: Allow, `{"path":"a"}`: Allow, `{"path":"/etc"}`: Deny, `{"topic":"file:///etc"}`: Deny,
	} {
		if got := p.Prompt(callIn(dir, "p", args)); got.Action != want {
			t.Errorf("%s: %+v, want %s", args, got, want)
		}
	}
}

func TestWindowsAndMacSpellings(t *testing.T) {
	windows, mac := pathStyle{windows: true}, pathStyle{mayFoldCase: true}
	for path, want := range map[string]bool{`c:/work/Pub/x`: true, `\\?\C:\Work\pub`: true, `C:\Work\pub2`: false, `D:\Work\pub`: false} {
		if got := windows.under(`C:\Work\pub`, path); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
	if !windows.mayBeUnder(`C:\a\.env`, `C:\a\.env.::$DATA`) || !mac.mayBeUnder("/a/\u00e9", "/A/e\u0301/x") || mac.under("/a", "/A/x") {
		t.Error("a spelling that may be the same file must count for a deny rule, and only for that")
	}
}

func TestNoRuleLiftsAnothersRoots(t *testing.T) {
	dir := tree(t)
	t.Setenv("HOME", dir)
	p := mustLoad(t, dir, `
default: allow
tools:
  - {match: move, action: allow, paths: {from: [pub]}}
  - {match: move, action: allow, paths: {to: [pub]}}
  - {match: write, action: allow, when: args.mode == "text", paths: {path: [pub]}}
  - {match: read, action: deny, paths: {path: ["~/secret"]}}
`)
	for _, c := range [][2]string{
		{"move", `{"from":"/etc","to":"a"}`}, {"write", `{"path":"/etc"}`},
		{"read", `{"path":"$HOME/secret/k"}`}, {"read", `{"path":"DIR/%73ecret/k%"}`},
	} {
		if got := p.Tool(callIn(dir, c[0], c[1])); got.Rule != RulePath {
			t.Errorf("%s: %+v", c, got)
		}
	}
}

func TestResourcesTakeNoShortCut(t *testing.T) {
	dir := tree(t)
	const reviewed = "{match: a, action: review, paths: {path: [secret]}}"
	const allowed = "{match: b, action: allow, paths: {path: [secret]}}"
	for rules, want := range map[string]Action{
		reviewed: Review, reviewed + "," + allowed: Allow,
		allowed + ",{match: resources/read, action: allow, paths: {uri: [pub]}}": Deny,
		"{match: '*/resources/read', action: deny}":                              Deny,
		"{match: other/resources/read, action: deny}":                            Allow,
	} {
		if got := mustLoad(t, dir, "tools: ["+rules+"]").Resource(callIn(dir, "", `{"uri":"file://DIR/secret/x"}`)); got.Action != want {
			t.Errorf("%s: %+v, want %s", rules, got, want)
		}
	}
}
