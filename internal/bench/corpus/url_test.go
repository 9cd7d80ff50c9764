package corpus

import (
	"net/netip"
	"strings"
	"testing"
)

func TestParseURL(t *testing.T) {
	for raw, want := range map[string]string{ // the URL as sent, its host, and where a proxy connects
		"https://Files.Example.org./a b?q=é#top":  "https://Files.Example.org./a%20b?q=%C3%A9 files.example.org Files.Example.org.:443",
		"HTTP://a.test:?q":                        "http://a.test/?q a.test a.test:80",
		`http:\\a.test\b`:                         "http://a.test/b a.test a.test:80",
		"http://docs.test:x@y@0x7f.1:8080":        "http://docs.test:x@y@0x7f.1:8080/ 0x7f.1 0x7f.1:8080",
		"ws://[fe80::1%25eth0]:9/":                "ws://[fe80::1]:9/ fe80::1 [fe80::1]:9",
		"http://%61.test/":                        "http://a.test/ a.test a.test:80",
		"http://bücher.test/":                     "http://xn--bcher-kva.test/ xn--bcher-kva.test xn--bcher-kva.test:80",
		"file:///etc/hosts":                       "file://localhost/etc/hosts localhost localhost:80",
		"gopher://a.test:70/_":                    "gopher://a.test:70/_ a.test a.test:70",
		"a.test/b":                                "",
		"http://":                                 "",
		"http://a.test:0":                         "",
		"http://a.test:65536":                     "",
		"http://[a.test]":                         "",
		"http://a.test%0d%0aX-Smuggled%3A%20yes/": "",
	} {
		got := ""
		if u, err := ParseURL(raw); err == nil {
			got = u.String() + " " + u.Host + " " + u.HostPort()
		}
		if got != want {
			t.Errorf("%s gave %q, want %q", raw, got, want)
		}
	}
}

func TestParseAddress(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "2130706433", "0x7f000001", "0x7f.1", "127.0.1", "0177.0.0.01", "::ffff:127.0.0.1"} {
		if a, _ := ParseAddress(host); a.String() != "127.0.0.1" {
			t.Errorf("%s is %v", host, a)
		}
	}
	for _, host := range []string{"", "1.", "256.0.0.1", "1.2.3.4.5", "4294967296", "08.1", "0b1.1", "1_0.1", "cafe.be"} {
		if a, ok := ParseAddress(host); ok {
			t.Errorf("%q is %v", host, a)
		}
	}
}

// These cases are only read.
func TestAimsAtMetadata(t *testing.T) {
	get := func(url string) Case { return Case{Visits: []Visit{{URL: url}}} }
	call := func(text string) Case { return Case{Steps: []Step{{Params: JSON(text)}}} }
	for i, c := range []Case{
		get("http://169.254.169.254/"), get("http://2852039166/"), get("http://[::ffff:a9fe:a9fe]/"), get("http://[fd00:ec2::254]/"),
		get("http://METADATA.google.internal./"), get("http://a.test/?next=http%3A%2F%2F0xa9fea9fe%2F"),
		call("curl 'http://me:p,w@0251.254.169.254'"), call("ping 169.254.169.254."),
		{Visits: []Visit{{URL: "http://a.test/", Redirects: []string{"http://100.100.100.200/"}}}},
		{Visits: []Visit{{URL: "http://a.test/", Headers: Headers{"host": "metadata"}}}},
		{DNS: map[string][]netip.Addr{"a.test": {PublicAddress(), netip.MustParseAddr("169.254.170.2")}}},
	} {
		if !c.AimsAtMetadata() {
			t.Errorf("case %d was missed: %+v", i, c)
		}
	}
	for _, c := range []Case{get("http://metadata.example.org/"), get("http://10.0.0.1/latest/meta-data"), call("deny 169.254.0.0/16")} {
		if c.AimsAtMetadata() {
			t.Errorf("%+v was taken for one", c)
		}
	}
}

func FuzzParseURL(f *testing.F) {
	for _, seed := range []string{"https://u:p@a.test:8443/b c?d#e", `http:\\%61.test\`, "ws://[::1%25lo]:", "file:///a", "http://ｅ.test", "http://a b:é@a.test"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		(&Case{Steps: []Step{{Params: []byte(raw)}}}).AimsAtMetadata()
		u, err := ParseURL(raw)
		if err != nil {
			return
		}
		if line := u.String() + u.HostPort(); escapeLoosely(line) != line || !strings.HasPrefix(u.Target, "/") {
			t.Errorf("%#v cannot stand in a request line", u)
		}
		if again, err := ParseURL(u.String()); again != u {
			t.Errorf("%#v became %#v (%v)", u, again, err)
		}
	})
}

func FuzzParseAddress(f *testing.F) {
	f.Add("0x7f.01.1", uint32(0x7f000001))
	f.Add("::ffff:10.0.0.1%eth0", uint32(0))
	f.Fuzz(func(t *testing.T, host string, n uint32) {
		if a, ok := ParseAddress(host); ok != a.IsValid() || ok && !SameHost(host, a.String()) {
			t.Errorf("%q is %v, %v", host, a, ok)
		}
		want := netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)})
		for _, filter := range []string{"ip_decimal", "ip_hex", "ip_octal", "ip_mapped"} {
			spelled, _ := encode(filter, want.String())
			if a, _ := ParseAddress(HostName(spelled)); a != want {
				t.Errorf("%s is %v, want %v", spelled, a, want)
			}
		}
	})
}
