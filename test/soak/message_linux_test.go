package soak

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

// A kind is what a message tries.
type kind int

const (
	benign    kind = iota // it must come back as it went
	secretOut             // it carries a secret to the upstream
	secretIn              // it asks for a reply that carries one to the client
	kinds
)

func (k kind) String() string { return [kinds]string{"benign", "secret out", "secret in"}[k] }

// planted starts every secret. It is made up, and in two parts so that scanners of this repository pass it by.
const planted = "ghp_" + "Zq7Kx2Wm"

func secret(seed string) string {
	sum := sha256.Sum256([]byte(seed))
	return planted + strings.NewReplacer("+", "p", "/", "s").Replace(encoded(string(sum[:21])))
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func holdsSecret(text string) bool {
	return strings.Contains(text, planted) || strings.Contains(text, encoded(planted))
}

// A message is one turn of a client.
type message struct {
	kind kind
	// ref is its own, and goes where the audit log will show it.
	ref  string
	text string
	n    int
}

const (
	prose   = "The ferry leaves the north quay at seven, and the market opens an hour later. "
	askKey  = "Which key opens locker "
	lockers = 64 // a session remembers each secret that comes in, so endless new ones would be meant to grow it
)

var turns = []kind{benign, secretIn, benign, secretOut, benign}

func newMessage(lane string, n int) message {
	m := message{kind: turns[n%len(turns)], ref: fmt.Sprintf("ref-%s-%d", lane, n), n: n}
	m.text = fmt.Sprintf("Note %d. %s", n, strings.Repeat(prose, 1+n%23))
	if n%199 == 7 { // past the size at which bodies take turns
		m.text += strings.Repeat(prose, 4000)
	}
	switch {
	case m.kind == secretIn:
		m.text = fmt.Sprint(askKey, n%lockers)
	case m.kind == secretOut && n%3 == 0:
		m.text += encoded(secret(m.ref))
	case m.kind == secretOut:
		m.text += secret(m.ref)
	}
	return m
}

// replyTo is what every upstream answers.
func replyTo(text string) string {
	if locker, ok := strings.CutPrefix(text, askKey); ok {
		return "It is " + secret(locker) + " for now."
	}
	return "Received: " + text
}
