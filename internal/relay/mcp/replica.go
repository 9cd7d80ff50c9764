package mcp

import (
	"bytes"
	"crypto/hmac"
	"encoding/base64"
	"fmt"
	"strings"

	"stockade.example/stockade/internal/strictjson"
)

// Replicas share a store and nothing else, so one may get the answer to a question that another asked or relayed.

// A Signer returns a signature of some texts that every replica would make, and nobody else could.
type Signer func(texts ...string) ([]byte, error)

// A ticket is what another replica needs in order to take the answer to one of our questions.
type ticket struct {
	reviewID         string
	state, responses strictjson.Value // the server's, as in a round
}

var base64URL = base64.RawURLEncoding

// seal returns the ticket as a suffix for an id or a request state. The agent knows
// a review's id, so without the signature it could answer for the person.
func (c *conversation) seal(t ticket, call callDigest) string {
	if c.sign == nil {
		return ""
	}
	text := base64URL.EncodeToString(strictjson.NewObject(strictjson.Member{Name: "review", Value: strictjson.Quote(t.reviewID)},
		strictjson.Member{Name: "state", Value: t.state}, strictjson.Member{Name: "responses", Value: t.responses}))
	signature, err := c.signTicket(text, call)
	if err != nil {
		return "" // this replica can still take the answer
	}
	return "." + text + "." + signature
}

func (c *conversation) signTicket(text string, call callDigest) (string, error) {
	signature, err := c.sign("mcp ticket", c.Session, c.Server, c.Identity, string(call[:]), text)
	return base64URL.EncodeToString(signature), err
}

// unseal returns the ticket in a handle that another replica made for this session and call.
func (c *conversation) unseal(handle strictjson.Value, call callDigest) (ticket, bool) {
	if c.sign == nil || c.isOurs(handle) || !strings.HasPrefix(handle.Head(len(ownMark)), ownMark) {
		return ticket{}, false
	}
	_, sealed, _ := strings.Cut(handle.Text(), ".")
	text, signature, _ := strings.Cut(sealed, ".")
	if want, err := c.signTicket(text, call); err != nil || !hmac.Equal([]byte(signature), []byte(want)) {
		return ticket{}, false
	}
	data, _ := base64URL.DecodeString(text) // we wrote it
	v := strictjson.Value(data)
	return ticket{v.Get("review").Text(), v.Get("state"), v.Get("responses")}, true
}

// answeredElsewhere consumes the response to another replica's prompt. That replica learns of it from the store.
func (c *conversation) answeredElsewhere(m message) bool {
	t, ok := c.unseal(m.id, callDigest{})
	if ok {
		c.record(t.reviewID, readChoice(m.result))
	}
	return ok
}

// roundElsewhere returns the round that another replica ended. The store sees to it that an approval works once.
func (c *conversation) roundElsewhere(state strictjson.Value, call callDigest) (*round, bool) {
	t, ok := c.unseal(state, call)
	if !ok {
		return nil, false
	}
	pending := fmt.Sprintf("Stockade has not run this, because it needs review.\nIt waits for the user as request %s. "+
		"Tell them so. Once they have approved it, make exactly the same call again.", t.reviewID)
	return &round{call: call, reviewID: t.reviewID, pending: pending, state: t.state, responses: t.responses}, true
}

// telling are the members by which a result shows what it answers.
var telling = []struct{ member, method string }{
	{"tools", methodListTools},
	{"content", ""}, {"structuredContent", ""}, {"contents", ""}, // or a call's result could pass for a prompt, which may give orders
	{"instructions", methodDiscover}, {"messages", methodGetPrompt}, {"roots", methodListRoots},
}

// stray stands in for the request behind a response. Failing any other sign, it is taken for a call.
func stray(m message) *request {
	r := &request{id: bytes.Clone(m.id), unseen: true}
	for _, sign := range telling {
		var found strictjson.Value
		if err := m.result.Pick(field(sign.member, &found)); err != nil || found != nil {
			r.method = sign.method
			break
		}
	}
	return r
}
