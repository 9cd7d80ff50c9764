package secret

import (
	"math/rand/v2"
	"reflect"
	"regexp/syntax"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// sample writes a random text that re matches, preferring letters and digits.
func sample(b *strings.Builder, re *syntax.Regexp, r *rand.Rand) {
	times := 1
	switch re.Op {
	case syntax.OpLiteral:
		b.WriteString(string(re.Rune))
	case syntax.OpAnyCharNotNL:
		b.WriteByte('.')
	case syntax.OpCharClass:
		s := shape{alphabet: new(charset)}
		s.measure(re)
		for try := 0; ; try++ {
			if c := byte(r.IntN(128)); s.alphabet[c] && (alnum[c] || try > 500) {
				b.WriteByte(c)
				break
			}
		}
	case syntax.OpAlternate:
		sample(b, re.Sub[r.IntN(len(re.Sub))], r)
		return
	case syntax.OpRepeat:
		times = max(re.Min, min(re.Max, re.Min+20))
	case syntax.OpPlus:
		times = 12
	}
	for range times {
		for _, sub := range re.Sub {
			sample(b, sub, r)
		}
	}
}

func TestRulesReadSinglyAreThoseOfTheWholeFile(t *testing.T) {
	var whole struct{ Rules []*importedRule }
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &whole); err != nil {
		t.Fatal(err)
	}
	if got := readRules(config.DefaultConfig); !reflect.DeepEqual(got, whole.Rules) {
		t.Errorf("the %d rules differ from the file's %d", len(got), len(whole.Rules))
	}
}

// The cheap checks must not keep any rule from matching, whatever a new release of the rules brings.
func TestEveryImportedRuleMatches(t *testing.T) {
	const joint = `(?:[ \t\w.-]{0,20})[\s'"]{0,3}`
	const operator = `(?:=|>|:{1,3}=|\|\||:|=>|\?=|,)[\x60'"\s=]{0,5}`
	r := rand.New(rand.NewPCG(1, 2))
	rules := importRules()
	if len(rules) < 180 {
		t.Fatalf("only %d rules", len(rules))
	}
	for _, rule := range rules {
		tree, err := syntax.Parse(strings.NewReplacer(joint, "_key", operator, " = ").Replace(rule.Regex), syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		found, last := 0, ""
		for range 20 {
			var b strings.Builder
			if !strings.Contains(rule.Regex, joint) {
				b.WriteString(rule.Keywords[len(rule.Keywords)-1] + "_api: ")
			}
			sample(&b, tree, r)
			p := pass{text: []byte(b.String())}
			p.keywords()
			if m := resolve(p.found); len(m) > 0 && m[0].basis != byContext {
				found++
			} else {
				last = b.String()
			}
		}
		if found < 17 {
			t.Errorf("%s: found %d of 20, but not %q", rule.ID, found, last)
		}
	}
}
