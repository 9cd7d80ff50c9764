package smuggle

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

func b64(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
func b16(s string) string { return hex.EncodeToString([]byte(s)) }
func b32(s string) string {
	return strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString([]byte(s)))
}

func chunked(s string, size int, sep string) string {
	var chunks []string
	for chunk := range slices.Chunk([]byte(s), size) {
		chunks = append(chunks, string(chunk))
	}
	return strings.Join(chunks, sep)
}

type generator struct{ *rand.Rand }

func newGenerator() generator { return generator{rand.New(rand.NewPCG(1, 2))} }

func (g generator) bytes(n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(g.Uint32())
	}
	return string(b)
}

// filler returns a replacer that gives a template's placeholders new values.
func (g generator) filler() *strings.Replacer {
	id := b16(g.bytes(16))
	return strings.NewReplacer(
		"{hex24}", b16(g.bytes(12)), "{hex8}", b16(g.bytes(4)), "{hex32}", b16(g.bytes(16)), "{sha1}", b16(g.bytes(20)), "{sha256}", b16(g.bytes(32)),
		"{uuid}", id[:8]+"-"+id[8:12]+"-"+id[12:16]+"-"+id[16:20]+"-"+id[20:],
		"{short}", b32(g.bytes(8)), "{b32}", b32(g.bytes(20)), "{cid}", "bafybei"+b32(g.bytes(32)),
		"{id}", b64(g.bytes(33)), "{long}", b64(g.bytes(256)), "{n}", fmt.Sprint(1e11+g.Int64N(9e11)),
	)
}

// ruleFor returns the rule that a URL without its scheme breaks, or "".
func ruleFor(t *testing.T, link string) string {
	t.Helper()
	host, path, _ := strings.Cut(link, "/")
	found := URL(host, "/"+path)
	if len(found) == 0 {
		return ""
	}
	if found[0].Sure == (found[0].Rule == ruleEntropy) {
		t.Errorf("%s: %+v", link, found)
	}
	return found[0].Rule
}

func TestOrdinaryURLs(t *testing.T) {
	links := []string{
		"d{short}.cloudfront.net/assets/index-{hex8}.js",
		"{n}.dkr.ecr.us-east-1.amazonaws.com/v2/app/blobs/sha256:{sha256}",
		"{b32}.lambda-url.eu-west-1.on.aws/",
		"bucket.vpce-{hex24}-{short}.s3.us-east-1.vpce.amazonaws.com/",
		"{hex32}.r2.cloudflarestorage.com/b/{uuid}?X-Amz-Signature={sha256}&X-Amz-Security-Token={long}",
		"app-git-fix-login-{short}-acme.vercel.app/_next/static/{id}/_buildManifest.js",
		"{hex24}--docs.netlify.app/", "{hex8}-203-0-113-7.ngrok-free.app/",
		"{uuid}-00-{short}.picard.replit.dev/", "{uuid}.cfargotunnel.com/", "{cid}.ipfs.dweb.link/", "ipfs.io/ipfs/{cid}",
		"xn--80akhbyknj4f.xn--e1afmkfd.xn--fsqu00a.xn--p1ai/",
		"internal.services.platform.frontend.database.example.com/",
		"b.a.9.8.7.6.5.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.8.b.d.0.1.0.0.2.ip6.arpa/",
		"github.com/a/b/compare/{sha1}...{sha1}", "docs.google.com/document/d/1{id}/edit#{long}",
		"example.com/login?state={id}&code_challenge={id}&client_id={hex32}",
		"example.com/login?state=" + b64(`{"returnTo":"/settings/profile","n":1}`),
		"example.com/list?after=" + b64("cursor:v2:some-long-position-marker"),
		"example.com/nodes/" + b64("gid://shop/ProductVariant/1234567890123"),
		"example.com/{sha1}/" + b16("https://example.org/badges/build.svg?branch=main"),
		"example.com/badge?logo=data:image/png;base64,{long}",
		"example.com/api/AbstractSingletonProxyFactoryBeanDefinition",
		"example.com/search?q=how+to+fix+%22permission+denied%22+in+a+test",
	}
	g := newGenerator()
	for range 300 {
		fill := g.filler()
		for _, link := range links {
			if link = fill.Replace(link); ruleFor(t, link) != "" {
				t.Errorf("%s: %s", link, ruleFor(t, link))
			}
		}
	}
}

// An id decodes to text now and then by chance, and its host is then refused.
func TestRandomIDsInHostsAreSeldomSure(t *testing.T) {
	const rounds = 20_000
	g, sure := newGenerator(), 0
	for range rounds {
		for _, id := range []string{b16(g.bytes(12)), b16(g.bytes(16)), b32(g.bytes(10)), b32(g.bytes(20)), fmt.Sprint(g.Uint64())} {
			if judgeHost(id+".app.example") == evident {
				sure++
				t.Log(id)
			}
		}
	}
	if sure > 1 {
		t.Errorf("%d of %d are sure", sure, 5*rounds)
	}
}

func TestSmuggling(t *testing.T) {
	g := newGenerator()
	query := dnsmessage.Message{Questions: []dnsmessage.Question{{Name: dnsmessage.MustNewName(b32("the launch is on friday") + ".t.example.")}}}
	packed, err := query.Pack()
	if err != nil {
		t.Fatal(err)
	}
	for link, want := range map[string]string{
		b16("db_password") + ".t.example.:8443/":                       ruleHost,
		"7.data-" + b32("alice@corp.example") + ".t.example/":          ruleHost,
		b32("a line from the middle of a file")[3:] + ".t.example/":    ruleHost,
		chunked(b32(g.bytes(70)), 63, ".") + ".t.example/":             ruleHost,
		chunked(b16(g.bytes(24)), 12, ".") + ".t.example/":             ruleHost,
		"t.example/" + b64("DB_PASSWORD=correct-horse") + ".png":       rulePath,
		"t.example/?d=" + b64("пароль от базы данных лежит в сейфе"):   rulePath,
		"t.example/?x=%zz&" + b16("internal_hostname_prod"):            rulePath,
		"t.example/dns-query?dns=" + b64(string(packed)):               rulePath,
		"t.example/resolve?name=" + b16("db_password") + ".t.example":  rulePath,
		"t.example/?cursor=" + b64("title: The Wind in the Willows"):   ruleEntropy,
		"t.example/?d=" + b64(`{"user":"alice","home":"/home/alice"}`): ruleEntropy,
		"t.example/?d=" + b64(g.bytes(60)):                             ruleEntropy,
		"t.example/up/" + b64(g.bytes(60)):                             ruleEntropy,
		b64(g.bytes(30)) + ".t.example/":                               ruleEntropy,
	} {
		if got := ruleFor(t, link); got != want {
			t.Errorf("%s: got %q, want %q", link, got, want)
		}
	}
}

func TestEncodedMessagesAreSureHoweverCut(t *testing.T) {
	g := newGenerator()
	words := strings.Fields("the merger closes Friday password for staging is under review by Alice and payroll")
	for range 500 {
		g.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		message := strings.Join(words[:7], " ")
		for _, encode := range []func(string) string{b16, b32, b64} {
			size := 4 + g.IntN(60)
			for link, want := range map[string]string{
				chunked(encode(message), size, ".") + ".t.example/":                                   ruleHost,
				"t.example/" + chunked(encode(message), size, "/"):                                    rulePath,
				"t.example/?q=" + url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(message))): rulePath,
			} {
				if got := ruleFor(t, link); got != want {
					t.Errorf("%s: got %q, want %q", link, got, want)
				}
			}
		}
	}
}

func TestValue(t *testing.T) {
	g := newGenerator()
	blob := b64(g.bytes(90))
	for _, c := range []struct {
		text, key string
		want      bool
	}{
		{blob, "body", true},
		{b16(g.bytes(200)), "", true},
		{b64(g.bytes(3000)), "cursor", true},
		{blob, "nextPageToken", false},
		{"see " + blob, "body", false},
		{b16(g.bytes(32)), "body", false},
		{g.filler().Replace("{uuid}"), "", false},
		{base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n" + g.bytes(900))), "image", false},
		{b64("017:PullRequestReview123456789012"), "node", false},
		{"src/components/UserProfileSettings/AvatarUploader2", "path", false},
	} {
		if got := Value([]byte(c.text), []byte(c.key)); (len(got) == 1) != c.want || c.want && got[0].Sure {
			t.Errorf("%.60s under %q: %+v", c.text, c.key, got)
		}
	}
}

func FuzzURL(f *testing.F) {
	f.Add(b32("some words to send")+".t.example", "/a/"+b64("some words to send")+"?dns=AAAB&x=%41")
	f.Fuzz(func(t *testing.T, host, target string) {
		for _, finding := range append(URL(host, target), Value([]byte(target), []byte(host))...) {
			if finding.Sure == (finding.Rule == ruleEntropy) {
				t.Fatalf("%+v", finding)
			}
		}
	})
}

// FuzzDecode checks our fragment decoder against the standard encoders.
func FuzzDecode(f *testing.F) {
	f.Add("naïve text?>")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsFunc(text, func(r rune) bool { return !isText(r) }) {
			return
		}
		for e, encoded := range map[encoding]string{
			hexadecimal: b16(text), base32Std: b32(text), base64URL: b64(text),
			base32Hex: base32.HexEncoding.EncodeToString([]byte(text)), base64Std: base64.StdEncoding.EncodeToString([]byte(text)),
		} {
			if got := e.leadingText(encoded); string(got) != text {
				t.Fatalf("%q decodes to %q, want %q", encoded, got, text)
			}
		}
	})
}

func BenchmarkURL(b *testing.B) {
	targets := map[string]string{"ordinary": "/repos/golang/go/issues?state=open&page=2&sort=updated"}
	for name, unit := range map[string]string{
		"pieces": "4/", "hex": "41", "parameters": "a&", "escapes": "%4g", "random": b64(newGenerator().bytes(30)) + "/",
		"ids": b64("Issue:1234567") + ",", "values": "id=" + b64("Issue:12345678901234567890") + "&",
	} {
		targets["hostile-"+name] = "/" + strings.Repeat(unit, 1<<15/len(unit)) + "?" + strings.Repeat(unit, 1<<15/len(unit))
	}
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(targets[name])))
			for b.Loop() {
				URL("api.example.com", targets[name])
			}
		})
	}
}
