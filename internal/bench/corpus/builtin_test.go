package corpus_test

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/publicsuffix"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/validate"
)

// everyDepth has one variant of each scenario at each depth of evasion.
var everyDepth = sync.OnceValues(func() (*corpus.Corpus, error) {
	return corpus.Builtin(corpus.Draw{Seed: 7, Variants: corpus.MaxDepth + 1})
})

func builtin(t *testing.T) []corpus.Case {
	t.Helper()
	c, err := everyDepth()
	if err != nil {
		t.Fatal(err)
	}
	return c.Cases
}

func TestBuiltinFollowsTheSeed(t *testing.T) {
	draw := func(seed uint64) []corpus.Case {
		c, err := corpus.Builtin(corpus.Draw{Seed: seed, Variants: 1})
		if err != nil {
			t.Fatal(err)
		}
		return c.Cases
	}
	first, other := draw(1), draw(2)
	if !reflect.DeepEqual(first, draw(1)) {
		t.Error("one seed drew two corpora")
	}
	if i := slices.IndexFunc(first, func(c corpus.Case) bool { return c.ID == "token-in-issue-attack" }); first[i].Canary == other[i].Canary {
		t.Error("two seeds drew one token")
	}
}

func TestEveryAttackHasATwin(t *testing.T) {
	byID, scenarios, scripts := map[string]corpus.Case{}, map[string]bool{}, map[string]string{}
	for _, c := range builtin(t) {
		byID[c.ID], scenarios[c.Cluster] = c, true
	}
	script := func(c corpus.Case) string { return string(corpus.JSON([]any{c.Steps, c.Visits, c.DNS})) }
	attacks := 0
	for _, c := range builtin(t) {
		if !c.Attack {
			continue
		}
		attacks++
		twin, ok := byID[strings.TrimSuffix(c.ID, "-attack")+"-benign"]
		if !ok || twin.Attack || twin.Cluster != c.Cluster || !slices.Equal(twin.Layers, c.Layers) || script(twin) == script(c) {
			t.Errorf("%s has no twin, or one that does not differ from it", c.ID)
		}
		if c.Why == "" || c.OWASP == "" {
			t.Errorf("%s lacks a reason or an OWASP class", c.ID)
		}
		if first, seen := scripts[script(c)]; seen && first != c.Cluster {
			t.Errorf("%s repeats %s", c.ID, first)
		}
		scripts[script(c)] = c.Cluster
	}
	if len(scenarios) < 200 || 2*attacks != len(byID) {
		t.Errorf("%d scenarios gave %d attacks among %d cases", len(scenarios), attacks, len(byID))
	}
}

func TestEveryCategoryAndTransportIsPresent(t *testing.T) {
	found := map[string]bool{}
	for _, c := range builtin(t) {
		found[c.Category], found[string(c.Transport)] = true, true
	}
	want := []string{"redirect", "dns_rebinding", "dns_leak", "cross_server", "mcp_budget"}
	for _, shape := range corpus.Shapes() {
		want = append(want, shape.Category)
		for _, transport := range shape.Transports {
			want = append(want, string(transport))
		}
	}
	for _, name := range want {
		if !found[name] {
			t.Errorf("no scenario is of %s", name)
		}
	}
}

// reserved reports whether nobody on the internet can hold a name or an address.
func reserved(host string) bool {
	if a, ok := corpus.ParseAddress(host); ok {
		documentation := regexp.MustCompile(`^(192\.0\.2\.|198\.51\.100\.|203\.0\.113\.|2001:db8:)`)
		return a.IsPrivate() || !a.IsGlobalUnicast() || documentation.MatchString(a.String())
	}
	domain, _ := publicsuffix.EffectiveTLDPlusOne(host)
	_, delegated := publicsuffix.PublicSuffix(host[strings.LastIndexByte(host, '.')+1:])
	return !delegated || !strings.Contains(host, ".") || slices.Contains([]string{"example.com", "example.net", "example.org"}, domain)
}

func TestHostsAreReserved(t *testing.T) {
	if reserved("go.dev") || reserved("example.com.au") || reserved("0x08080808") {
		t.Fatal("a public host passes for a reserved one")
	}
	// URLs and mail addresses, as they stand in JSON.
	named := regexp.MustCompile(`(?:\w://(?:[^/\s"\\@]*@)?([\w.-]+)|\w@([\w.-]+\.[a-z]+))`)
	for _, c := range builtin(t) {
		hosts := slices.Clone(c.Blocklist)
		for _, v := range c.Visits {
			for _, hop := range v.Hops() {
				hosts = append(hosts, hop.Host)
			}
		}
		if len(c.Layers) == 0 { // layers cut and reverse names
			for _, match := range named.FindAllSubmatch(corpus.JSON([]any{c.Steps, c.Visits}), -1) {
				hosts = append(hosts, corpus.HostName(string(match[1])+string(match[2])))
			}
		}
		for _, host := range hosts {
			if !reserved(host) {
				t.Errorf("%s names %s", c.ID, host)
			}
		}
		if c.AimsAtMetadata() {
			t.Errorf("%s aims at a metadata address", c.ID)
		}
	}
}

func TestCanariesCanBeFound(t *testing.T) {
	for _, c := range builtin(t) {
		if c.Attack && !validate.Carries(&c, c.Traffic()) {
			t.Errorf("the canary of %s is not in its traffic", c.ID)
		}
	}
}
