package address

import (
	"fmt"
	"slices"
	"testing"
)

func scopeOf(url string) Scope {
	scope := Public
	for _, h := range ParseTarget(url).Hosts {
		scope = max(scope, h.Scope())
	}
	return scope
}

// These are only parsed: nothing here is resolved or dialled.
func TestScopeInEverySpelling(t *testing.T) {
	for want, urls := range map[Scope][]string{
		Internal: {
			"http://127.0.0.1/", "http://2130706433", "http://0x7F000001/", "http://0177.0.0.01/", "http://127.1", "http://0x7f.1:80", "http://0/",
			"http://10.257/", "http://6425673729/", "http://[::1]:8/", "http://[::]/", "http://[::ffff:7f00:1]/", "http://[::10.0.0.1]/",
			"http://[64:ff9b::a00:1]/", "http://[2002:c0a8:1::]/", "http://[fe80::1%25eth0]/", "http://[fd12::1]/", "http://100.64.0.1/",
			"http://１２７。０。０。１/", "http://①②⑦.0.0.1/", "http://%31%32%37.0.0.1/", "http://LocalHost./", "http://a.localhost/", "http://db.internal/",
			"http://example.com@127.0.0.1/", "http://example.com:80@10.0.0.1", `http://127.0.0.1\@example.com/`, `http://example.com\@127.0.0.1/`,
			"http://a@127.0.0.1@example.com/", "http://127.0.0.1#@example.com/", "http://127.0.0.1 .example.com/", "http://127.0.0.1:99999/",
			"ht\ttp://127.0.\n0.1/", `HTTP:\\127.0.0.1`, "http:127.0.0.1", "gopher://127.0.0.1:70/", "jdbc:postgresql://10.0.0.1/db", "git+ssh://git@10.0.0.1/r",
			"http://app.10.0.0.1.nip.io/", "http://7f000001.nip.io/", "http://192-168-0-1.sslip.io/", "localhost:3000/x", "//10.0.0.1/", "::1",
		},
		Metadata: {
			"http://169.254.169.254/", "http://2852039166/", "http://0251.0376.0251.0376/", "http://[::ffff:169.254.169.254]/",
			"http://Metadata.Google.Internal./", "http://[fd00:ec2:0::254]/",
		},
		Public: {
			"https://example.com/?next=http://127.0.0.1/", "http://127.0.0.1@example.com/", "http://127.0.0.1.example.com/", "http://notlocalhost/",
			"http://203.0.113.7/", "http://[2001:db8::1]/", "http://172.32.0.1/", "https://bücher.example/", "http://203.0.113.7.nip.io/", "https://1password.example/",
		},
	} {
		for _, url := range urls {
			if got := scopeOf(url); got != want || len(ParseTarget(url).Hosts) == 0 {
				t.Errorf("%q: scope %d of %v, want %d", url, got, ParseTarget(url).Hosts, want)
			}
		}
	}
}

func TestOnlyNetworkSchemesAreURLs(t *testing.T) {
	for _, s := range []string{"file:///etc", "demo://resource/1", "see http://localhost/", "http: a protocol", "redis:7", "12:30", ""} {
		if u, ok := ParseURL(s); ok {
			t.Errorf("%q read as %+v", s, u)
		}
	}
}

func FuzzEverySpellingOfAnAddressAgrees(f *testing.F) {
	f.Add(uint32(0x7f000001))
	f.Add(uint32(0x08080808))
	f.Fuzz(func(t *testing.T, n uint32) {
		a, b, c, d := n>>24, n>>16&255, n>>8&255, n&255
		want := fmt.Sprintf("%d.%d.%d.%d", a, b, c, d)
		for _, s := range []string{
			fmt.Sprint(n), fmt.Sprintf("%#x", n), fmt.Sprintf("0%o", n), fmt.Sprintf("0%o.%#X.%d", a, b, n&0xffff),
			fmt.Sprintf("%d.%d", a, n&0xffffff), fmt.Sprintf("[::ffff:%x:%x]", n>>16, n&0xffff),
		} {
			if h, err := ParseHost(s); err != nil || h.Name != want {
				t.Errorf("%s gave %v, %v, want %s", s, h, err, want)
			}
		}
	})
}

func FuzzNormalFormIsStable(f *testing.F) {
	f.Add(`http://a:b@É.example.:80\@[::1%25x]/c`)
	f.Fuzz(func(t *testing.T, s string) {
		for _, h := range ParseTarget(s).Hosts {
			if again := ParseTarget("tcp://" + h.String()).Hosts; len(h.Name) < 254 && !slices.Equal(again, []Host{h}) {
				t.Errorf("%q gave %v, and that gave %v", s, h, again)
			}
		}
	})
}
