package clientconfig

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var guard = Wrapper{Program: "/stockade", Home: "/h"}

func parse(t testing.TB, text string) *Document {
	t.Helper()
	syntax := TOML
	if strings.Contains(text, `"servers"`) {
		syntax = JSON
	}
	return sure(t)(Parse([]byte(text), syntax))
}

func sure(t testing.TB) func(*Document, error) *Document {
	return func(d *Document, err error) *Document {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
}

// spelled fills in the words that come before the command or the URL of a server named a.
func spelled(text string) string {
	return strings.NewReplacer("…", `"mcp", "--name", "a", "--"`, "→", `"mcp", "--name", "a", "--upstream"`).Replace(text)
}

var layouts = []struct{ before, after string }{
	{`{"servers":{"a":{"command":"\u0078"}}}`,
		`{"servers":{"a":{"command":"/stockade", "args": […, "\u0078"], "env": {"STOCKADE_HOME": "/h"}}}}`},
	{`{"servers":{"a":{"args":[],"command":"x","env":{/* c */},}}}`,
		`{"servers":{"a":{"args":[ …, "x" ],"command":"/stockade","env":{ "STOCKADE_HOME": "/h" /* c */},}}}`},
	{"\ufeff{\"servers\":{\"a\":{\r\n\t\"command\": \"x\", // c\r\n\t\"args\": [ // d\r\n\t\t80,\r\n\t],\r\n\t\"env\": {\r\n\t\t\"K\": \"v\"\r\n\t}}}}",
		"\ufeff{\"servers\":{\"a\":{\r\n\t\"command\": \"/stockade\", // c\r\n\t\"args\": [ // d\r\n\t\t…, \"x\",\r\n\t\t80,\r\n\t],\r\n\t\"env\": {\r\n\t\t\"K\": \"v\",\r\n\t\t\"STOCKADE_HOME\": \"/h\"\r\n\t}}}}"},
	{"[mcp_servers.a]\r\n  command = 'C:\\x'",
		"[mcp_servers.a]\r\n  command = \"/stockade\"\r\n  args = […, 'C:\\x']\r\n  env = {STOCKADE_HOME = \"/h\"}"},
	{"[mcp_servers.a]\ncommand = 'x'\nargs = ['y'] # c\n[mcp_servers.a.env]\n",
		"[mcp_servers.a]\ncommand = \"/stockade\"\nargs = […, 'x', 'y'] # c\n[mcp_servers.a.env]\nSTOCKADE_HOME = \"/h\"\n"},
	{"mcp_servers.a.command = 'x'\nmcp_servers.a.env.K = 'v'\n",
		"mcp_servers.a.command = \"/stockade\"\nmcp_servers.a.args = […, 'x']\nmcp_servers.a.env.K = 'v'\nmcp_servers.a.env.STOCKADE_HOME = \"/h\"\n"},
	{"[mcp_servers]\na = { command = 'x', env.K = 'v' }",
		"[mcp_servers]\na = { command = \"/stockade\", args = […, 'x'], env.K = 'v', env.STOCKADE_HOME = \"/h\" }"},
	{`{"servers":{"a":{"type":"http","url" /* c */ :"http:\/\/[::1]:1/mcp",}}}`,
		`{"servers":{"a":{"type":"stdio","command" /* c */ :"/stockade", "args": [→, "http:\/\/[::1]:1/mcp"], "env": {"STOCKADE_WRAPPED": "url http", "STOCKADE_HOME": "/h"},}}}`},
	{`{"servers":{"a":{"httpUrl":"http://localhost:1","trust":true}}}`,
		`{"servers":{"a":{"command":"/stockade", "args": [→, "http://localhost:1"], "env": {"STOCKADE_WRAPPED": "httpUrl", "STOCKADE_HOME": "/h"},"trust":true}}}`},
	{"mcp_servers.a.url='http://127.0.0.1:1/mcp' # c\r\n",
		"mcp_servers.a.command=\"/stockade\"\r\nmcp_servers.a.args = [→, 'http://127.0.0.1:1/mcp']\r\nmcp_servers.a.env = {STOCKADE_WRAPPED = \"url\", STOCKADE_HOME = \"/h\"} # c\r\n"},
}

func TestWrapAndUnwrapWithNoBackup(t *testing.T) {
	for _, c := range layouts {
		wrapped := sure(t)(parse(t, c.before).Wrap(guard, Defaults{}))
		if got := string(wrapped.Bytes()); got != spelled(c.after) {
			t.Errorf("got\n%s\nwant\n%s", got, spelled(c.after))
		}
		if got := string(sure(t)(wrapped.Unwrap(nil)).Bytes()); got != c.before {
			t.Errorf("got\n%s\nwant\n%s", got, c.before)
		}
	}
}

func TestUnwrapKeepsLaterEdits(t *testing.T) {
	for _, c := range []struct{ name, backup, edited, want string }{
		{"a comment among our words, and a flag", "",
			`"command":"/stockade","args":["mcp",/* c */"--store=s","--name","--","--","x","y"]`, `"command":"x","args":[/* c */"y"]`},
		{"a variable after ours", "",
			`"env":{"STOCKADE_HOME":"/h", "K":"v"},"command":"/stockade","args":[…,"x"]`, `"env":{"K":"v"},"command":"x"`},
		{"sorted keys", "",
			`"args":[…,"x"],"command":"/stockade", /* c */ "env":{"STOCKADE_HOME":"/h"}`, `"command":"x" /* c */ `},
		{"laid out anew", `"command":"x","args":[]`,
			"\"command\":\"/stockade\",\"args\":[\n…,\n\"x\"\n],\"env\":{ \"STOCKADE_HOME\":\"/h\" }", `"command":"x","args":[]`},
		{"what was overwritten", `"command":"x","args":null,"env":{"STOCKADE_HOME":"/mine"}`,
			`"command":"/stockade","args":[…,"z"],"env":{"STOCKADE_HOME":"/h"}`, `"command":"z","args":null,"env":{"STOCKADE_HOME":"/mine"}`},
		{"a URL with a flag and a variable added, and its type dropped", "",
			`"args":["mcp","--upstream=u","--name=a"],"env":{"K":"v","STOCKADE_WRAPPED":"url http"},"command":"/stockade"`, `"url":"u", "type": "http"`},
		{"a URL with a type added", "",
			`"type":"stdio","command":"/stockade","args":[→,"u"],"env":{"STOCKADE_WRAPPED":"serverUrl"}`, `"type":"http","serverUrl":"u"`},
	} {
		file := func(entry string) string { return `{"servers":{"a":{` + spelled(entry) + `}}}` }
		var backup *Document
		if c.backup != "" {
			backup = parse(t, file(c.backup))
		}
		if got := string(sure(t)(parse(t, file(c.edited)).Unwrap(backup)).Bytes()); got != file(c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, file(c.want))
		}
	}
}

func TestAURLComesBackWithNoEnvTable(t *testing.T) {
	rewritten := spelled("[mcp_servers.a]\ncommand = '/stockade'\nargs = [→, 'u']\n[mcp_servers.a.env]\nSTOCKADE_HOME = '/h'\nSTOCKADE_WRAPPED = 'url'\n[other]\n")
	if got, want := sure(t)(parse(t, rewritten).Unwrap(nil)).text, "[mcp_servers.a]\nurl = 'u'\n[other]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAURLWrappedByHandStays(t *testing.T) {
	for _, rest := range []string{
		`"args":[→,"http://localhost/mcp"]`,
		`"args":[→,"http://localhost/mcp","--header","A: b"],"env":{"STOCKADE_WRAPPED":"url"}`,
		`"args":[→,"http://localhost/mcp"],"env":{"STOCKADE_WRAPPED":"a later form"}`,
		`"args":[→],"env":{"STOCKADE_WRAPPED":"url"}`,
	} {
		d := parse(t, spelled(`{"servers":{"a":{"command":"/old/stockade",`+rest+`}}}`))
		if sure(t)(d.Wrap(guard, Defaults{})) != d || sure(t)(d.Unwrap(nil)) != d {
			t.Errorf("%s was changed", rest)
		}
	}
}

func TestObstacles(t *testing.T) {
	for entry, want := range map[string]string{
		`"command":"/Applications/My App/bin/server"`:                                "",
		`"command":"C:\\Program Files\\nodejs\\npx.cmd"`:                             "",
		`"command":"${workspaceFolder}/x","disabled":true`:                           "",
		`"command":"npx server"`:                                                     "hold arguments",
		`"command":"/bin/server --key /a/b"`:                                         "hold arguments",
		`"command":"~/server"`:                                                       "starts with ~",
		`"command":"x","env":{"PATH":".venv/bin:/bin"}`:                              "relative folder",
		`"command":"x","env":{"PATH":"C:\\a;b"}`:                                     "relative folder",
		`"command":"b/x","env":{"PATH":"b"}`:                                         "",
		`"command":"x","env":{"PATH":"C:\\a;%PATH%"}`:                                "",
		`"command":"x","env":{"PATH":"${workspaceFolder}/b:${env:PATH}:$PATH:~/b:"}`: "",
		`"command":"x","url":"u"`:                                                    "both",
		`"command":"x","type":"sse"`:                                                 "not stdio",
		`"command":"x","sandboxEnabled":true`:                                        "sandbox",
		`"command":"node","dev":{"debug":{}}`:                                        "debugger",
		`"command":"x","experimental_environment":"remote"`:                          "another machine",
		`"command":["x"]`:                                                            "not a string",
		`"url":"u","oauth":{}`:                                                       "has a login",
		`"url":"u","headers":{"A":"b"}`:                                              "headers",
		`"serverUrl":"u"`:                                                            "may ask",

		`"serverUrl":"http://localhost:1/api/v1/mcp","disabled":true`: "",
		`"url":"http://localhost.example/mcp"`:                        "may ask",
		`"url":"unix:///run/mcp.sock"`:                                "not http",
		`"url":"https://localhost/mcp"`:                               "may ask",
		`"url":"http://localhost:${PORT}/mcp"`:                        "may ask",
		`"url":"http://localhost/mcp","oauth":{}`:                     "has a login",
		`"url":"http://localhost/mcp?key=k"`:                          "a key",
		`"url":"http://u:p@localhost/mcp"`:                            "a key",
		`"url":"http://localhost/0123456789abcdef/mcp"`:               "a key",
		`"url":"http://localhost/${input:x}"`:                         "a variable",
		`"url":"http://localhost/mcp","type":"sse"`:                   "not Streamable",
		`"url":"http://localhost/sse/"`:                               "not Streamable",
		`"url":"http://localhost/mcp","headers":{}`:                   "settings",
		`"url":"u","url":"http://localhost/mcp"`:                      "settings",
		`"\u0075rl":"http://localhost/mcp"`:                           "settings",
	} {
		d := parse(t, `{"servers":{"a":{`+entry+`}}}`)
		got := d.Servers[0].Obstacle()
		if untouched := sure(t)(d.Wrap(guard, Defaults{})) == d; !strings.Contains(got, want) || untouched != (want != "") {
			t.Errorf("%s: got %q, want %q; untouched: %t", entry, got, want, untouched)
		}
	}
}

func FuzzWrap(f *testing.F) {
	for _, c := range layouts {
		f.Add(c.before, "observe")
		f.Add(spelled(c.after), `C:\"p"`)
	}
	f.Add(`{"servers":{"a":{"command":"x","args":null,"env":null},"a":{"command":"y","env":{"STOCKADE_HOME":1}}}}`, "")
	f.Fuzz(func(t *testing.T, text, policy string) {
		for _, syntax := range []Syntax{JSON, TOML} {
			if original, err := Parse([]byte(text), syntax); err == nil {
				roundTrip(t, original, strings.ToValidUTF8(policy, ""))
			}
		}
	})
}

func roundTrip(t *testing.T, original *Document, policy string) {
	moved := Wrapper{Program: "/new/stockade", Policy: policy, Home: "/new"}
	wrapped := sure(t)(sure(t)(original.Wrap(guard, Defaults{})).Wrap(moved, Defaults{}))
	if sure(t)(wrapped.Wrap(moved, Defaults{})) != wrapped {
		t.Errorf("wrapping again changes %q", wrapped.Bytes())
	}
	sure(t)(original.Unwrap(nil))
	sure(t)(wrapped.Unwrap(nil))
	if slices.ContainsFunc(original.Servers, Server.Guarded) {
		return
	}
	for i, s := range original.Servers {
		got, ok := wrapped.Servers[i].Wrapper()
		inner := wrapped.Servers[i].Unwrapped()
		moved.Name = s.RuleName()
		if ok != (s.Obstacle() == "") || ok && got != moved || inner.URL.Text != s.URL.Text || !slices.Equal(inner.CommandLine(), s.CommandLine()) {
			t.Errorf("%q is wrong in %q", s.Name, wrapped.Bytes())
		}
	}
	if got := sure(t)(wrapped.Unwrap(original)); got.mark+got.text != original.mark+original.text {
		t.Errorf("%q came back as %q", original.Bytes(), got.Bytes())
	}
}

// FuzzLayout writes well-formed entries, which changing bytes at random seldom does. In its forms, _ stands for any gap.
func FuzzLayout(f *testing.F) {
	for seed := range uint64(200) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		pick := func(forms ...string) string { return forms[r.IntN(len(forms))] }
		wrapped := `[_"mcp"_,_"--name"_,_"a"_,_"--"_,_"x"_`
		members := []string{
			`"command"=` + pick(`"x"`, `"x"`, `"/stockade"`),
			`"args"=` + pick(`[_]`, `[_"y"_]`, `[_1_,_"y"_,_]`, `null`, wrapped+`]`, wrapped+`,_]`, wrapped+`,_"y"_]`),
			`"env"=` + pick(`{_}`, `{_"K"="v"_}`, `{_"K"="v"_,_}`, `null`, `{_"STOCKADE~HOME"="/h"_,_}`, `{_"K"="v"_,_"STOCKADE~HOME"="/h"_}`),
			`"other"=1`,
		}
		switch r.IntN(6) {
		case 0:
			members = []string{pick(`"url"`, `"serverUrl"`) + `="http://localhost"`, `"type"="http"`, `"timeout"=1`, `"trust"=true`}
		case 1:
			members = []string{`"command"="/stockade"`, `"args"=["mcp","--name","a","--upstream","u"]`, `"env"={"STOCKADE~WRAPPED"="url"}`, `"type"="stdio"`}
		}
		r.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		members = members[:2+r.IntN(3)]
		form := "{_" + strings.Join(members, "_,_") + pick("_}", "_,_}")
		syntax, equals, comments := JSON, ":", []string{"/*,]c*/", " //,]c\n"}
		if r.IntN(2) == 0 {
			form = `{"servers"={"a"=` + form + "}}"
		} else {
			syntax, equals, comments = TOML, " = ", []string{" #,]c\n"}
			form = pick("servers.a="+form, "[servers.a]\n"+strings.Join(members, "_\n"), "servers.a."+strings.Join(members, "_\nservers.a."))
			form = strings.NewReplacer("null", "[]", `"url"=`, "url=").Replace(form)
		}
		var text strings.Builder
		for part := range strings.SplitSeq(strings.ReplaceAll(form, "=", equals), "_") {
			text.WriteString(strings.ReplaceAll(part, "~", "_") + pick("", "", " ", "\n  ", "\r\n\t", pick(comments...)))
		}
		original := sure(t)(Parse([]byte(text.String()), syntax))
		roundTrip(t, original, "strict")
		bare := sure(t)(original.Unwrap(nil))
		if strings.Count(bare.text, ",]c") != strings.Count(original.text, ",]c") ||
			!slices.Equal(bare.Servers[0].CommandLine(), original.Servers[0].Unwrapped().CommandLine()) {
			t.Errorf("%q was unwrapped as %q", original.text, bare.text)
		}
	})
}
