package guard

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"sync"

	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/strictjson"
)

// Bounds on the search for a secret that is split across messages.
const (
	maxLanes    = 32 // fields whose values are joined from message to message
	recentTails = 12 // words that are tried before any field of a later message
	maxTrails   = 1000
)

// A Trail is what the guard remembers of the messages sent on one connection.
// Relays only carry it from one to the next. The zero Trail is ready for use.
type Trail struct {
	mu sync.Mutex
	// lanes holds the last words of each field, oldest first.
	lanes map[string][][]byte
	tails [][]byte
	// opaque means that the log has been told of a message that could not be read.
	opaque bool
}

// trailMemory holds the trails of messages that come without one, by session and URL.
type trailMemory struct {
	mu     sync.Mutex
	trails map[uint64]*Trail
}

// asMessage takes a request to a WebSocket URL that has a body, as no handshake does, for a message.
func (m *trailMemory) asMessage(e Event) Event {
	if e.Kind != HTTPRequest || e.Trail != nil || !strings.HasPrefix(e.URL, "ws") || e.Session == "" || e.Content.Get("body") == nil {
		return e
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	key := maphash.Comparable(toolSeed, [...]string{e.Session, e.URL})
	if m.trails[key] == nil {
		if m.trails == nil || len(m.trails) >= maxTrails {
			m.trails = map[uint64]*Trail{}
		}
		m.trails[key] = new(Trail)
	}
	e.Trail = m.trails[key]
	return e
}

// repeatsOpaque reports whether an earlier message could not be read either.
func (t *Trail) repeatsOpaque() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	was := t.opaque
	t.opaque = true
	return was
}

// judgeTrail looks for a secret that starts in an earlier message and goes on in this one.
func (in *inspection) judgeTrail(parts []piece) {
	t := in.event.Trail
	if t == nil {
		return
	}
	// Socket.IO and its like put a number before the JSON.
	if body := in.event.Content.Get("body"); len(body) < joinedBytes && in.decision.secrets == noSecrets {
		if v, err := strictjson.Parse([]byte(strings.TrimLeft(body.Text(), "0123456789"))); err == nil && v.Kind() >= strictjson.Array {
			var inner pieces
			for leaf := range v.Leaves() {
				if !leaf.IsKey {
					inner.add(leaf.Key(), leaf.Bytes())
				}
			}
			parts = inner.first
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	joined := t.add(parts)
	matches := in.secrets.Scan(joined.text, nil)
	for _, m := range matches {
		if (hasKnownShape(m) || m.Rule == "secret.env-value") && joined.crosses(m) {
			// If it is exempt, the next message must not be blamed for it again.
			t.lanes, t.tails, in.decision.secrets = nil, nil, splitSecrets
			in.sound(alarm{Finding: m.Finding, path: fixed("body"), verdict: Deny, what: "completes a secret that an earlier message began, and could leave this machine"})
			return
		}
	}
	// A search that gave up has cleared nothing.
	if i := slices.IndexFunc(matches, func(m secret.Match) bool { return m.Kind == secret.Unread }); i >= 0 {
		t.lanes, t.tails, in.decision.secrets = nil, nil, splitSecrets
		in.sound(alarm{Finding: matches[i].Finding, path: fixed("body"), verdict: Deny, what: "joins earlier messages into text that " + unreadText})
	}
}

// add remembers a message's pieces, and returns the ways in which they might go on from earlier ones.
func (t *Trail) add(parts []piece) (j joins) {
	if t.lanes == nil || len(t.lanes) > maxLanes {
		t.lanes = map[string][][]byte{}
	}
	earlier, seen := slices.Clone(t.tails), map[string]int{}
	for _, p := range parts[:min(len(parts), maxLanes/2)] {
		seen[p.key]++
		name := strconv.Itoa(seen[p.key]) + p.key
		lane := t.lanes[name]
		// What does not change is the envelope. A letter or two may well come twice.
		repeats := len(lane) > 0 && len(p.tail) > 2 && bytes.Equal(lane[len(lane)-1], p.tail)
		if repeats && p.whole {
			continue
		}
		// The last word of a text may follow a label, as in "2 of 3: …".
		next := [][]byte{p.head}
		if !p.whole && !repeats {
			next = append(next, p.tail)
		}
		for i, word := range lane {
			// Many secrets are known only at the start of a word, and those start with a letter.
			if i == 0 || word[0] > '9' {
				j.add(lane[i:], next)
			}
		}
		for i := range earlier {
			j.add(earlier[i:i+1], next)
		}
		if !repeats {
			t.remember(name, p.tail)
		}
	}
	return j
}

func (t *Trail) remember(name string, word []byte) {
	lane, size := t.lanes[name], 0
	lane = append(lane, word)
	for i, w := range slices.Backward(lane) {
		if size += len(w); size > edgeBytes {
			lane = slices.Delete(lane, 0, i+1)
			break
		}
	}
	t.lanes[name] = lane
	// Plain words and numbers begin no secret, and would push out what might.
	plain := len(bytes.Trim(word, "abcdefghijklmnopqrstuvwxyz.,!?")) == 0 || len(bytes.Trim(word, "0123456789.")) == 0
	if !plain && !slices.ContainsFunc(t.tails, func(w []byte) bool { return bytes.Equal(w, word) }) {
		t.tails = append(t.tails[max(len(t.tails)-recentTails+1, 0):], word)
	}
}

// joins is lines of old words and a new one, with the places where they meet.
type joins struct {
	text  []byte
	seams []int
}

func (j *joins) add(old, next [][]byte) {
	for _, word := range next {
		for _, w := range old {
			j.text = append(j.text, w...)
		}
		j.seams = append(j.seams, len(j.text))
		j.text = append(append(j.text, word...), '\n')
	}
}

func (j *joins) crosses(m secret.Match) bool {
	i, _ := slices.BinarySearch(j.seams, m.Start+1)
	return i < len(j.seams) && j.seams[i] < m.End
}
