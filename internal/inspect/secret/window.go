package secret

var (
	operatorChars   = newCharset(" \t\"'`=:>|?,")
	credentialWords = newWordList("key", "token", "secret", "pass", "auth", "api", "pat", "login", "__com")
)

const shortestImported = 14

// imported tries one of gitleaks' rules at its keyword, text[at:after], which
// is either in the name of the secret or in the secret itself.
func (p *pass) imported(r *importedRule, at, after int) {
	text := p.text
	nameEnd := nameChars.skip(text, after, 24)
	if start := operatorChars.skip(text, nameEnd, 10); start > nameEnd && tokenChars.skip(text, start, shortestImported)-start == shortestImported &&
		credentialWords.in(text[at:nameEnd]) {
		s := r.shape()
		end := s.alphabet.skip(text, start, s.longest+1)
		if n := end - start; n >= s.shortest && n <= s.longest && p.confirm(r, at, end) {
			return
		}
	}

	// Short keywords turn up all through base64, and in the middle of words.
	if alnum[byteAt(text, at-1)] && after-at <= 5 && alnum[text[at]] && text[after-1] != '~' {
		return
	}
	near := text[tokenChars.back(text, at, 24):tokenChars.skip(text, after, 32)]
	if len(near) < shortestImported || digits.count(near) == 0 && wordy(near) {
		return
	}
	s := r.shape()
	start, end := s.alphabet.back(text, at, s.longest), s.alphabet.skip(text, at, s.longest+1)
	if end >= after && end-start >= s.shortest && end-at <= s.longest {
		from := start
		if r.named {
			from = nameChars.back(text, operatorChars.back(text, start, 10), 32)
		}
		if p.confirm(r, from, end) {
			return
		}
	}
	p.waste((end-start)/lookCost, at)
}

// confirm runs a rule's expression on text[from:to], which ends with the supposed secret.
func (p *pass) confirm(r *importedRule, from, to int) bool {
	// The rules accept few bytes after a secret, so the window ends where it does.
	window := p.text[from:to]
	if alnum[byteAt(p.text, to)] {
		return false
	}
	for len(window) > 0 && window[len(window)-1] == '.' {
		window = window[:len(window)-1]
	}
	groups := r.pattern().FindSubmatchIndex(window)
	if groups == nil {
		p.waste(len(window), from)
		return false
	}
	start, end := groups[0], groups[1]
	for g := 2; g < len(groups); g += 2 {
		if groups[g+1]-groups[g] >= min(r.shape().shortest, shortestImported) {
			start, end = groups[g], groups[g+1]
			break
		}
	}
	value := window[start:end]
	head := value[:min(len(value), judged)]
	kind, ok := judgeToken(head, false)
	if digest(value) {
		ok = true
	}
	if !ok || wordy(head) && kind != Example || kind == Credential && entropy(value) < r.Entropy-entropySlack {
		p.waste(len(window), from)
		return false
	}
	if kind == Credential && r.issuer == nil {
		kind = Opaque
	}
	m := newMatch(r.ID, kind, byGitleaks, from+start, from+end)
	m.issuer = r.issuer
	p.add(m)
	p.read[ofGitleaks] = m.End
	return true
}

// entropySlack lowers gitleaks' thresholds, which short true keys miss by
// chance. Words and patterns are told apart by other means.
const entropySlack = 0.5
