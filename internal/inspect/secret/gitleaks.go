package secret

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// An importedRule is one of gitleaks' rules. Its expression is parsed when one
// of its keywords first stands by something like a token, and compiled when
// that something first has the right length and alphabet.
type importedRule struct {
	ID          string
	Regex       string
	Path        string
	Keywords    []string
	Entropy     float64
	SecretGroup int

	issuer  *provider
	named   bool // it may want a name and an operator before the secret
	shape   func() shape
	pattern func() *regexp.Regexp
}

// replaced are the rules whose job this package does itself, with fewer false alarms.
var replaced = []string{"generic-api-key", "private-key", "jwt", "jwt-base64", "curl-auth-header", "curl-auth-user",
	"aws-access-token", "age-secret-key", "vault-service-token", "slack-webhook-url", "stripe-access-token", "sidekiq-sensitive-url"}

// readRules decodes each rule's own keys. The lists of exceptions between them go unused, and
// parsing the longest would be the largest allocation of a guard's start.
func readRules(text string) []*importedRule {
	const rule, anyTable = "\n[[rules]]", "\n[["
	_, text, _ = strings.Cut(text, rule)
	var rules []*importedRule
	var table []byte
	for part := range strings.SplitSeq(text, rule) {
		own, _, _ := strings.Cut(part, anyTable)
		table = append(table[:0], own...)
		r := new(importedRule)
		if err := toml.Unmarshal(table, r); err != nil {
			panic("the embedded gitleaks rules are not valid: " + err.Error())
		}
		rules = append(rules, r)
	}
	return rules
}

// importRules reads gitleaks' rules, but for those that need a file's name and
// those that find public identifiers.
func importRules() []*importedRule {
	rules := slices.DeleteFunc(readRules(config.DefaultConfig), func(r *importedRule) bool {
		public := strings.HasSuffix(r.ID, "-client-id") || strings.Contains(r.ID, "-pub")
		return r.Path != "" || public || slices.Contains(replaced, r.ID)
	})
	issuers := issuersByName()
	for _, r := range rules {
		name, _, _ := strings.Cut(r.ID, "-")
		r.ID, r.issuer, r.Keywords = "secret."+r.ID, issuers[name], lengthen(r.Keywords)
		// Many rules start by skipping the front of a name, which is slow and changes no result.
		r.Regex = strings.ReplaceAll(r.Regex, `[\w.-]{0,50}?`, "")
		r.named = strings.Contains(r.Regex, "=>")
		r.shape = sync.OnceValue(func() shape { return shapeOf(r.Regex) })
		r.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(r.Regex) })
	}
	return rules
}

// lengthen replaces keywords too short for the index by all that they can grow into.
func lengthen(keywords []string) []string {
	var long []string
	for _, word := range keywords {
		switch word {
		case "sk": // Twilio: hex follows
			for _, c := range digitList + "abcdef" {
				long = append(long, word+string(c))
			}
		case "q~": // Azure: a digit comes first
			for _, c := range digitList {
				long = append(long, string(c)+word)
			}
		default:
			long = append(long, strings.ToLower(word))
		}
	}
	return long
}

// A shape is the alphabet and range of lengths of a rule's secret.
type shape struct {
	alphabet          *charset
	shortest, longest int
}

const longestImported = 1024

func shapeOf(expression string) shape {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		panic("an embedded gitleaks rule is not valid: " + err.Error())
	}
	secrets := captures(tree)
	if len(secrets) == 0 || tree.Op == syntax.OpConcat && slices.ContainsFunc(tree.Sub, repeatsCapture) {
		secrets = []*syntax.Regexp{tree}
	}
	s := shape{alphabet: new(charset)}
	s.shortest, s.longest = s.measure(&syntax.Regexp{Op: syntax.OpAlternate, Sub: secrets})
	return s
}

// repeatsCapture is true of a group that only serves to repeat something.
func repeatsCapture(re *syntax.Regexp) bool {
	return re.Op == syntax.OpRepeat && re.Sub[0].Op == syntax.OpCapture
}

// captures returns the outermost groups that are long enough to be a secret.
func captures(re *syntax.Regexp) []*syntax.Regexp {
	if re.Op == syntax.OpCapture {
		if _, longest := (shape{alphabet: new(charset)}).measure(re); longest < 10 {
			return nil
		}
		return []*syntax.Regexp{re}
	}
	var all []*syntax.Regexp
	for _, sub := range re.Sub {
		all = append(all, captures(sub)...)
	}
	return all
}

// measure adds the bytes that re can match to the alphabet, and returns its range of lengths.
func (s shape) measure(re *syntax.Regexp) (shortest, longest int) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			s.alphabet[byte(r)] = true
			if re.Flags&syntax.FoldCase != 0 {
				s.alphabet[byte(unicode.ToLower(r))] = true
			}
		}
		return len(re.Rune), len(re.Rune)
	case syntax.OpCharClass:
		for pair := range slices.Chunk(re.Rune, 2) {
			for r := pair[0]; r <= min(pair[1], unicode.MaxASCII); r++ {
				s.alphabet[r] = true
			}
		}
		return 1, 1
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.alphabet['.'] = true // in these rules, always a dot that was not escaped
		return 1, 1
	case syntax.OpAlternate:
		shortest = longestImported
		for _, sub := range re.Sub {
			least, most := s.measure(sub)
			shortest, longest = min(shortest, least), max(longest, most)
		}
		return shortest, longest
	}
	for _, sub := range re.Sub {
		least, most := s.measure(sub)
		shortest, longest = shortest+least, longest+most
	}
	switch re.Op {
	case syntax.OpQuest:
		shortest = 0
	case syntax.OpStar:
		shortest, longest = 0, longestImported
	case syntax.OpPlus:
		longest = longestImported
	case syntax.OpRepeat:
		if shortest, longest = shortest*re.Min, longest*re.Max; re.Max < 0 {
			longest = longestImported
		}
	}
	return shortest, min(longest, longestImported)
}
