package guard

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sync"

	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/inspect/unwrap"
	"stockade.example/stockade/internal/strictjson"
)

// judgeRespelled looks for a secret that is written backwards, in ROT13, as character codes or in even pieces.
func (in *inspection) judgeRespelled(leaf *strictjson.Leaf, text []byte) {
	in.respelling.Walk(text, func(v *unwrap.View) {
		for _, m := range in.secrets.ScanPlain(v.Text) {
			// Any long number may pass a card's check when it is read some other way.
			isNumber := len(bytes.Trim(v.Text[m.Start:m.End], "0123456789 -")) == 0
			if m.Kind > secret.Private || isNumber && !bytes.Contains(bytes.ToLower(v.Text), []byte("card")) {
				continue
			}
			in.decision.secrets = splitSecrets // no scan of the value as it is written finds it
			in.sound(alarm{Finding: m.Finding, path: in.pathOf(leaf), verdict: Deny, what: "holds a disguised secret, and could leave this machine"})
		}
	})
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
