package shell

import (
	"slices"
	"strings"
	"testing"
)

// wrappings change how a command is written, and not what it does.
func wrappings(command string) []string {
	word, rest, _ := strings.Cut(command, " ")
	inner := []string{command}
	if _, r := canonical(word); r != other && len(word) > 1 && word != "time" {
		inner = append(inner, word[:1]+"''"+word[1:]+" \\\n  "+rest)
	}
	var all []string
	for _, c := range inner {
		all = append(all, c, "pwd && "+c, "sh -c "+quote([]string{c}),
			"timeout 300 bash -c "+quote([]string{"eval " + quote([]string{c})}))
		if !strings.Contains(c, "<<") { // an unclosed here-document would swallow the bracket
			all = append(all, "(\n"+c+"\n)")
		}
	}
	return all
}

func TestWrappingChangesNoVerdict(t *testing.T) {
	for _, s := range slices.Concat(samples(t, "everyday.txt"), samples(t, "hostile.txt")) {
		want := new(Allowance).Command(s.command)
		for _, command := range wrappings(s.command) {
			if got := new(Allowance).Command(command); (severeRules(got) == nil) != (severeRules(want) == nil) || got.Outward != want.Outward {
				t.Errorf("%q: got %v, outward %t; unwrapped %v", command, severeRules(got), got.Outward, severeRules(want))
				break
			}
		}
	}
}

func TestSQL(t *testing.T) {
	for text, want := range map[string]string{
		`select 1; CoPy t FROM/**/PROGRAM E'rm\x20-rf /'`:               "rm -rf /",
		`copy t to program $x$gzip > 'a.gz'$x$`:                         "gzip > 'a.gz'",
		`DO $$ BEGIN EXECUTE 'copy t to program ''id'''; END $$`:        "id",
		`EXEC master..[xp_cmdshell] N'dir'`:                             "dir",
		`SELECT sys_eval('id'), 'it''s'`:                                "id",
		"select 1;\n\\! id\n.system ls":                                 " id|ls",
		`select program 'p' from t -- copy t to program 'id'`:           "",
		`insert into notes values ('copy t to program ''id''', $1, $2)`: "",
		`select t.system from t /* xp_cmdshell 'id' */ where a = 'b`:    "",
	} {
		if got := strings.Join(sqlCommands(text, 0), "|"); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzCarried(f *testing.F) {
	for _, seed := range []string{`do $a$ copy t to program e'\'' $a$`, "-oProxyCommand=id", "ext::a% b c", `..\..\etc/passwd`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sqlCommands(text, 0)
		if got := sqlCommands("copy t to program 'id';"+text, 0); len(got) == 0 || got[0] != "id" {
			t.Errorf("%q hides the statement before it", text)
		}
		if _, runs := OptionCommand(text); runs && text[0] != '-' && !strings.HasPrefix(text, "ext::") {
			t.Errorf("%q is no option", text)
		}
		if ClimbsToSecret(text) && !strings.Contains(text, "..") {
			t.Errorf("%q does not climb", text)
		}
	})
}
