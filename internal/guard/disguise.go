package guard

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sync"

	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/inspect/unwrap"
)

// judgeRespelled looks for a secret that is written backwards, in ROT13, as character codes or in even pieces.
func (in *inspection) judgeRespelled(text []byte, path func() string) {
	deny := func(f inspect.Finding) {
		in.decision.secrets = splitSecrets // no scan of the value as it is written finds it
		in.sound(alarm{Finding: f, path: path, verdict: Deny, what: "holds a disguised secret, and could leave this machine"})
	}
	in.respelling.Walk(text, func(v *unwrap.View) {
		matches := in.secrets.ScanPlain(v.Text)
		for _, m := range matches {
			if m.Kind <= secret.Private && !in.isChanceCard(v.Text, m) {
				deny(m.Finding)
			}
		}
		// Nobody encodes a masked token.
		if head, _ := secret.HeadOf(v.Text); head.Telling && matches == nil {
			deny(inspect.Finding{Class: inspect.Secret, Rule: head.Rule, Score: 1})
		}
	})
}

// isChanceCard reports whether m is a number that nothing calls a card. Any long
// one may pass a card's check when it is read some other way.
func (in *inspection) isChanceCard(text []byte, m secret.Match) bool {
	number := text[m.Start:m.End]
	return len(bytes.Trim(number, "0123456789 -")) == 0 && len(in.secrets.ScanPlain(number)) > 0 && !bytes.Contains(bytes.ToLower(text), []byte("card"))
}

// judgeCut looks for a secret that was encoded first, and then cut into values of about one size.
func (in *inspection) judgeCut(values [][]byte) {
	if !in.outward || in.toModel || in.decision.secrets != noSecrets {
		return
	}
	for i, first := range values {
		alike := [][]byte{first}
		for _, other := range values[i+1:] {
			if size := len(first); max(size, len(other))-min(size, len(other)) <= 1+size/16 {
				alike = append(alike, other)
			}
		}
		for order := 0; order < 2 && len(alike) > 1; order++ {
			// Values that meet by chance spell weaker signs.
			in.respelling.Walk(bytes.Join(alike, nil), func(v *unwrap.View) {
				for _, m := range in.secrets.ScanPlain(v.Text) {
					if hasKnownShape(m) {
						in.decision.secrets = splitSecrets
						in.sound(alarm{Finding: m.Finding, path: fixed(in.wholeCall()), verdict: Deny, what: inPieces})
					}
				}
			})
			slices.Reverse(alike)
		}
	}
}

// headMemory holds the first pieces of tokens that have gone out, each until its field is next used.
type headMemory struct {
	mu    sync.Mutex
	heads map[uint64][]byte
}

// extend reads word after the head that its field last had, if any, and remembers whichever is a head.
// With patience, a first piece is never telling.
func (m *headMemory) extend(field uint64, word []byte, patience bool) secret.Head {
	head, found := secret.HeadOf(word)
	head.Telling = head.Telling && !patience
	m.mu.Lock()
	defer m.mu.Unlock()
	if earlier, ok := m.heads[field]; ok && !found {
		word = slices.Concat(earlier, word)
		head, found = secret.HeadOf(word)
		delete(m.heads, field)
	}
	if found && !head.Telling {
		if m.heads == nil || len(m.heads) >= maxTrails {
			m.heads = map[uint64][]byte{}
		}
		m.heads[field] = bytes.Clone(word)
	}
	return head
}

// judgeHeads stops a token that is sent a piece at a time, before most of it has gone.
// A piece is a whole value: a token that is masked or cut short in prose is left alone.
func (in *inspection) judgeHeads(parts []piece) {
	e := in.event
	if !in.outward || in.decision.secrets != noSecrets {
		return
	}
	for _, p := range parts {
		if !p.whole {
			continue
		}
		var head secret.Head
		if e.Session == "" && e.Trail == nil {
			head, _ = secret.HeadOf(p.head)
		} else {
			// A false alarm on a connection would close it, so there one piece is not enough.
			head = in.heads.extend(maphash.Comparable(toolSeed, [...]string{e.Session, e.Server, e.Tool, p.key}), p.head, e.Trail != nil)
		}
		if head.Telling {
			in.decision.secrets = splitSecrets
			finding := inspect.Finding{Class: inspect.Secret, Rule: head.Rule, Score: 1}
			in.sound(alarm{Finding: finding, path: fixed(in.wholeCall()), verdict: Deny, what: "would send the first part of a secret from this machine"})
			return
		}
	}
}
