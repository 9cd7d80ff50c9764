package secret_test

import (
	"encoding/base64"
	"encoding/hex"
	"go/build"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stockade.example/stockade/internal/inspect/secret"
)

const (
	digits = "0123456789"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnum  = digits + upper + "abcdefghijklmnopqrstuvwxyz"
	hexes  = digits + "abcdef"

	awsExample       = "AKIA" + "IOSFODNN7EXAMPLE"
	awsExampleSecret = "wJalrXUtnFEMI" + "/K7MDENG/bPxRfiCYEXAMPLEKEY"
)

// A maker makes fake secrets.
type maker struct{ *rand.Rand }

func newMaker(seed uint64) maker { return maker{rand.New(rand.NewPCG(seed, 4))} }

func (m maker) of(alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[m.IntN(len(alphabet))]
	}
	return string(b)
}

func (m maker) jwt() string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(`{"sub":"`+m.of(alnum, 12)+`"}`)) + "." + m.of(alnum+"-_", 43)
}

func (m maker) pem(newline string) string {
	body := strings.Repeat(m.of(alnum+"+/", 64)+newline, 4) + m.of(alnum, 10) + "==" + newline
	return "-----BEGIN RSA " + "PRIVATE KEY-----" + newline + body + "-----END RSA PRIVATE KEY-----"
}

func scan(text string) []secret.Match { return secret.NewScanner(nil).Scan([]byte(text), nil) }

// checkMarked scans text, in which « and » mark the one secret.
func checkMarked(t *testing.T, s *secret.Scanner, marked, key, rule string, kind secret.Kind) {
	t.Helper()
	before, rest, _ := strings.Cut(marked, "«")
	value, after, _ := strings.Cut(rest, "»")
	got := s.Scan([]byte(before+value+after), []byte(key))
	if len(got) != 1 || got[0].Rule != "secret."+rule || got[0].Kind != kind || got[0].Start != len(before) || got[0].End != len(before+value) {
		t.Errorf("%q: got %+v, want %s of kind %d at %d:%d", marked, got, rule, kind, len(before), len(before+value))
	}
}

func TestSecrets(t *testing.T) {
	m := newMaker(1)
	token, pass := m.of(alnum, 32), "Tr0ub4dor"+"!x9"
	lines := m.of(alnum+"+/", 64) + "\n" + m.of(alnum, 30)
	for _, c := range []struct {
		rule  string
		kind  secret.Kind
		texts []string
	}{
		{"github-token", secret.Credential, []string{
			"use «ghp_" + m.of(alnum, 36) + "».", "short «ghp_" + m.of(alnum, 30) + "»", "glued«ghs_" + m.of(alnum, 36) + "»",
			"Authorization: Bearer «ghp_" + m.of(alnum, 36) + "»", "https://x:«ghp_" + m.of(alnum, 36) + "»@github.com/a",
			"«ghp_" + m.of(alnum, 36) + strings.Repeat("x", 50) + "»",
		}},
		{"github-token", secret.Example, []string{"«ghp_" + strings.Repeat("0", 36) + "»", "«ghp_FAKE" + m.of(alnum, 32) + "»"}},
		{"aws-access-key", secret.Credential, []string{"id=«AKIA" + m.of(upper+"234567", 16) + "»", "\x01\xffq«ASIA7" + m.of(upper+"234567", 15) + "»z"}},
		{"aws-access-key", secret.Example, []string{"aws_access_key_id = «" + awsExample + "»"}},
		{"aws-secret-key", secret.Credential, []string{"aws_secret_access_key = «" + m.of(alnum+"+/", 40) + "»", `"SecretAccessKey": "«` + m.of(alnum, 40) + `»"`}},
		{"aws-secret-key", secret.Example, []string{"secret=«" + awsExampleSecret + "»"}},
		{"stripe-key", secret.Example, []string{"«sk_live_" + "FAKE_KEY_0000000000000»"}},
		{"doppler-api-token", secret.Credential, []string{"(«dp.pt." + m.of(alnum, 43) + "»)"}},
		{"twilio-api-key", secret.Credential, []string{"sid «SK" + m.of(hexes, 32) + "»,"}},
		{"datadog-access-token", secret.Credential, []string{`DATADOG_APP_KEY: "«` + m.of(hexes, 40) + `»"`}},
		{"azure-ad-client-secret", secret.Opaque, []string{"x «abc8Q~" + m.of(alnum, 34) + "» y"}},
		{"jwt", secret.Opaque, []string{"/data/«" + m.jwt() + "»/export", "Bearer «" + m.jwt() + "». Next"}},
		{"private-key", secret.Private, []string{
			"a\n«" + m.pem("\n") + "»\nb", `{"private_key":"«` + m.pem(`\n`) + `»\n"}`, "«" + m.pem("\\n\" +\n\t\"") + "»",
			"«" + m.pem("\n    12\t") + "»", "«" + m.pem(" ") + "»", "«-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + lines + "»\n\nThe rest is lost.",
			"«-----BEGIN PGP " + "PRIVATE KEY BLOCK-----\nVersion: 2\n\n" + lines + "\nab\n=Xy1z\n-----END PGP PRIVATE KEY BLOCK-----»",
		}},
		{"bearer-token", secret.Opaque, []string{"-H 'Authorization: Bearer «" + token + "»'"}},
		{"basic-auth", secret.Opaque, []string{"Authorization: Basic «" + base64.StdEncoding.EncodeToString([]byte("ann:"+pass)) + "»"}},
		{"url-password", secret.Opaque, []string{
			"postgres://app:«" + pass + "»@db:5432/x", "redis://:«p@ss" + token + "»@cache", "amqp://ann:«marmalade»@mq.internal", "app:«" + pass + "»@tcp(db)/x",
		}},
		{"password", secret.Opaque, []string{
			"DB_PASSWORD=«" + pass + "»\nA=1", "export SMTP_PASS='«marmaladesky»'", "db:\n  password: «" + pass + "»\n", `{"password": "«hunter2»"}`,
			"[db]\npassword = «" + pass + "»", "Server=x;Pwd=«" + pass + "»;Database=y", "/login?user=a&password=«" + pass + "»&next=b",
			"<password>«" + pass + "»</password>", "tool --password «" + pass + "» run", "curl -s -u ann:«" + pass + "» https://a.test",
			`"{\"password\":\"«` + pass + `»\"}"`, `<add key="Password" value="«` + pass + `»"/>`,
			"- name: DB_PASSWORD\n  value: «" + pass + "»", "password: |\n  «" + pass + "»\n", `password: str = "«` + pass + `»"`,
			`define("DB_PASSWORD", "«` + pass + `»");`, "machine a login b password «" + token + "»", "passphrase: «lemon-window-guitar-pebble»",
		}},
		{"token", secret.Opaque, []string{
			"API_KEY=«" + m.of(hexes, 32) + "»", "?access_token=«" + token + "»&a=b", `clientSecret: "«` + token + `»",`,
			"Authorization: Token «" + token + "»", "AccountKey=«" + m.of(alnum+"+/", 86) + "==»;Suffix=a",
		}},
		{"env-dump", secret.Private, []string{
			"HOME=/home/a\nPATH=/bin\nDB_PASSWORD=«two words»\nLANG=C\n", "PATH=/bin\x00SHELL=/bin/sh\x00APP_TOKEN=«" + token + "»\x00",
			"declare -x HOME=\"/root\"\ndeclare -x PWD=\"/root\"\ndeclare -x SECRET=\"«" + token + "»\"",
		}},
		{"redaction-marker", secret.Marker, []string{
			"TOKEN=«" + secret.MarkerFor("secret.github-token") + "»\n", `password: "«` + secret.MarkerFor("secret.password") + `»"`,
			"«" + hex.EncodeToString([]byte(secret.MarkerFor("secret.jwt"))) + "»",
		}},
	} {
		for _, text := range c.texts {
			checkMarked(t, secret.NewScanner(nil), text, "", c.rule, c.kind)
		}
	}
}

func TestNotSecrets(t *testing.T) {
	m := newMaker(2)
	token, hash := m.of(alnum, 32), m.of(hexes, 40)
	for _, text := range []string{
		`password = form.get("password")`, "password: string;", "password: Optional[str] = None", "Password: cfg.DB2.Password,",
		"password=password1,", "token = self.oauth2_access_token_v2", "key: *[32]byte", "secret := sha256.Sum256(input)", "password == other1", "f.pass = &emptyPass",
		"password = base64.b85encode(seed[8:])", "ftp://user:p@ssword@a.test",
		"The password: must have 8 characters.", `"password": "Enter your password"`, "password_file=/run/secrets/db1", "bypass=all4one!",
		"PASSWORD=${DB_PASSWORD}", "PASSWORD=$DB_PASSWORD", "API_KEY=<token>", "API_KEY=your-key-here", "PASSWORD=changeme", `password: "{{ vault_pw1 }}"`,
		"ghp_" + strings.Repeat("x", 36), "sk-ant-" + "api03-your-key-goes-here", "xoxb-" + "your-slack-bot-token", "Bearer YOUR_ACCESS_TOKEN_1234",
		"postgres://user:password@localhost/db", "https://user:${PASS}@a.test", "http://localhost:8080/a@b", "ssh://git@github.com:22/a",
		"nextPageToken: " + token, "?page_token=" + token, `"NextToken": "` + token + `"`, "PublicKeyToken=" + m.of(hexes, 16), "csrf_token=" + token,
		"commit " + hash, "token: " + hash, "sourcegraph_commit = " + hash, `"token": "550e8400-e29b-41d4-a716-446655440000"`,
		`"js-tokens": "sha512-` + m.of(alnum, 86) + `=="`, `password: "$2b$12$` + m.of(alnum, 53) + `"`,
		"-----BEGIN RSA " + "PRIVATE KEY-----", "-----BEGIN " + "PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
		`if s == "-----BEGIN ` + `PRIVATE KEY-----" { return parsePrivateKeyFromBlock(s) }`,
		"-----BEGIN CERTIFICATE-----\n" + m.of(alnum, 64) + "\n-----END CERTIFICATE-----",
		"HOME=/root\nPATH=/bin\nPWD=/root/a1\nSSH_AUTH_SOCK=/tmp/ssh-1/agent.2\nGPG_KEY=" + strings.ToUpper(hash) + "\nTOKENIZERS_PARALLELISM=false",
		"DB_PASSWORD=\nAPI_KEY=\nSECRET_KEY=replace-me\nDATABASE_URL=postgres://postgres:postgres@db/app",
		"disk_test_helper_function_for_volumes", "ASIAPACIFICREGIONALOFFICE", "QAAAAKIAAAAAAAAAAAAAAAAAAAAAgAAAAA", "Basic authentication is used",
		"arn:aws:secretsmanager:eu-west-1:1:secret:Billing-q7Zr2Lw9Xk", `"Cloud::Gateway::ApiKey": "` + m.of(hexes, 16) + `"`,
		"--- PASS: TestDial/ipv6 (0.00s)", "signing_key: Ed448PrivateKey", "socks5://<user>:<password>@proxy-1", "a://&lt;user&gt;:&lt;pw1&gt;@b",
		`"JobToken": "export-` + token + `"`,
		"task-management-and-scheduling-framework", "the bearer instrument-holders-association",
	} {
		if got := scan(text); len(got) > 0 {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestKeyNamesTheValue(t *testing.T) {
	s, token := secret.NewScanner(nil), newMaker(3).of(alnum, 24)
	checkMarked(t, s, "«hunter2»", "password", "password", secret.Opaque)
	checkMarked(t, s, "«"+token+"»", "X-Api-Key", "token", secret.Opaque)
	checkMarked(t, s, "token «"+token+"»", "Authorization", "token", secret.Opaque)
	for _, key := range []string{"", "id", "key", "pageToken", "next_token", "progressToken", "Sec-WebSocket-Key", "Idempotency-Key"} {
		if got := s.Scan([]byte(token), []byte(key)); len(got) > 0 {
			t.Errorf("under %q: got %+v", key, got)
		}
	}
}

func TestEnvironmentValues(t *testing.T) {
	m := newMaker(4)
	token, pass, github := m.of(hexes, 32), m.of(alnum, 18), "ghp_"+m.of(alnum, 36)
	s := secret.NewScanner([]string{
		"SERVICE_TOKEN=" + token, "DATABASE_URL=postgres://app:" + pass + "@db/x", "GH_TOKEN=" + github, "broken",
		"PWD=/home/ann/work", "DB_PASSWORD=postgres", "EDITOR=emacsclient", "SSH_KEY=/home/ann/.ssh/id_rsa", "MAX_TOKEN=100000",
	})
	checkMarked(t, s, "a«"+token+"»b", "", "env-value", secret.Opaque)
	checkMarked(t, s, "see «"+base64.StdEncoding.EncodeToString([]byte(pass))+"»", "", "env-value", secret.Opaque)
	checkMarked(t, s, "«"+github+"»", "", "github-token", secret.Credential)
	if got := s.Scan([]byte("postgres emacsclient /home/ann/work /home/ann/.ssh/id_rsa 100000"), nil); len(got) > 0 {
		t.Errorf("harmless values: got %+v", got)
	}
}

func TestIssuedBy(t *testing.T) {
	m := newMaker(5)
	github, aws := "ghp_"+m.of(alnum, 36), "AKIA"+m.of(upper+"234567", 16)
	for _, c := range []struct {
		text, yes, no string
	}{
		{github, "api.github.com github.com. npm.pkg.github.com", "ann.github.io notgithub.com github.com.evil.test api.openai.com"},
		{aws, "sts.amazonaws.com b.s3.eu-west-1.amazonaws.com", "x.execute-api.us-east-1.amazonaws.com ec2-1.compute-1.amazonaws.com xamazonaws.com"},
		{"Basic " + base64.StdEncoding.EncodeToString([]byte("ann:"+github)), "github.com", "gitlab.com"},
		{github + aws, "", "api.github.com sts.amazonaws.com"},
		{awsExample, "", "sts.amazonaws.com"},
		{m.jwt(), "", "api.github.com"},
	} {
		got := scan(c.text)
		if len(got) != 1 {
			t.Fatalf("%q: got %+v", c.text, got)
		}
		for want, hosts := range map[bool]string{true: c.yes, false: c.no} {
			for host := range strings.FieldsSeq(hosts) {
				if got[0].IssuedBy(host) != want {
					t.Errorf("%s: IssuedBy(%q) is %v", got[0].Rule, host, !want)
				}
			}
		}
	}
}

// covered reports whether text[start:end] lies within one match that is a true secret or an example.
func covered(matches []secret.Match, start, end int) bool {
	for _, m := range matches {
		if m.Start <= start && end <= m.End && m.Kind <= secret.Example {
			return true
		}
	}
	return false
}

func TestGeneratedSecretsAreCovered(t *testing.T) {
	m := newMaker(6)
	prefixed := func(prefix, alphabet string, n int) func() string {
		return func() string { return prefix + m.of(alphabet, n) }
	}
	makers := []func() string{
		prefixed("ghp_", alnum, 36), prefixed("github_pat_", alnum+"_", 82), prefixed("glpat-", alnum+"-_", 20),
		prefixed("AKIA", upper+"234567", 16), prefixed("xoxb-1029384756-5647382910-", alnum, 24), prefixed("sk_live_", alnum, 24),
		prefixed("AIzaSy", alnum+"-_", 33), prefixed("sk-ant-api03-", alnum+"-_", 95), prefixed("sk-proj-", alnum+"-_", 156),
		prefixed("npm_", alnum, 36), prefixed("hf_", alnum[10:], 34), prefixed("pypi-AgE", alnum+"-_", 150),
		func() string { return "SG." + m.of(alnum+"-_", 22) + "." + m.of(alnum+"-_", 43) },
		m.jwt, func() string { return m.pem("\n") },
	}
	encodings := []func(string) string{
		func(s string) string { return s },
		func(s string) string { return hex.EncodeToString([]byte(s)) },
		func(s string) string { return base64.RawStdEncoding.EncodeToString([]byte(s)) },
		url.PathEscape,
	}
	for i := range 3000 {
		value, before := encodings[i%len(encodings)](makers[i%len(makers)]()), m.of(alnum+" \n\"=:,\x00", m.IntN(200))
		if i%len(encodings) > 0 {
			before += " "
		}
		text := before + value + m.of(" \n\",", 1) + m.of(alnum+" \n", m.IntN(50))
		if got := scan(text); !covered(got, len(before), len(before+value)) {
			t.Fatalf("%q at %d: got %+v", text, len(before), got)
		}
	}
}

func TestMilderMatchesHideNothing(t *testing.T) {
	m := newMaker(7)
	token := "ghp_" + m.of(alnum, 36)
	for _, before := range []string{awsExample, "[REDACTED by Stockade: ", "sk-ant-" + "your-key-here-", "sk_live_" + "FAKE" + strings.Repeat("0", 300), "sk-"} {
		found := false
		for _, got := range scan(before + token) {
			found = found || got.Kind == secret.Credential && got.Start <= len(before) && got.End == len(before+token)
		}
		if !found {
			t.Errorf("after %q: got %+v", before, scan(before+token))
		}
	}
}

func TestNearMissesPastTheBoundAreReported(t *testing.T) {
	got := scan(strings.Repeat("xray_xray_xray_xray_key="+strings.Repeat("x", 64)+" ", 500))
	if len(got) != 1 || got[0].Kind != secret.Unread || got[0].Rule != "secret.limit" {
		t.Errorf("got %d matches, want one of secret.limit", len(got))
	}
}

func FuzzScan(f *testing.F) {
	m := newMaker(8)
	for _, seed := range []string{
		"ghp_" + m.of(alnum, 36), m.pem(`\n`), m.jwt(), awsExample + "," + awsExampleSecret, `password: "hunter2"`, "a://b:c1d2e3@f", "a:b1c2d3@tcp(",
		"PATH=/\nHOME=/\nexport A_SECRET='abc def'", "curl -u a:b1c2d3e4", "Basic YTpiMWMyZDM=", secret.MarkerFor("a"), "datadog_key=" + m.of(hexes, 40),
	} {
		f.Add([]byte(seed), []byte("token"))
	}
	f.Fuzz(func(t *testing.T, text, key []byte) {
		end := 0
		for _, m := range secret.NewScanner([]string{"A_SECRET=" + string(key)}).Scan(text, key) {
			if m.Start < end || m.End <= m.Start || m.End > len(text) || m.Rule == "" {
				t.Fatalf("bad match %+v after %d", m, end)
			}
			end = m.End
		}
	})
}

// Go's network packages handle passwords, keys and tokens, and hold none.
func TestOrdinarySourceIsClean(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", "net", "*", "*.go"))
	if err != nil || len(paths) == 0 {
		t.Skip("Go's source is not installed")
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range scan(string(text)) {
			if m.Kind != secret.Example {
				t.Errorf("%s: %s in %q", path, m.Rule, text[m.Start:m.End])
			}
		}
	}
}

func TestMinifiedBooleansAreCode(t *testing.T) {
	if got := scan("x={text:!1,password:!0,url:!0}"); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestACrowdOfSecretsIsCoveredByFewMatches(t *testing.T) {
	m := newMaker(1)
	var text strings.Builder
	for range 10_000 {
		text.WriteString("ghp_" + m.of(alnum, 36) + " " + awsExample + " ")
	}
	found, left := scan(text.String()), []byte(text.String())
	for _, f := range found {
		if f.Kind == secret.Credential {
			clear(left[f.Start:f.End])
		}
	}
	// A few random tokens spell "test" or "fake", and so are examples.
	if n := strings.Count(string(left), "ghp_"); len(found) > 5000 || n > 2 {
		t.Errorf("%d matches leave %d tokens", len(found), n)
	}
}
