package guard

import (
	"errors"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/inspect"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/strictjson"
)

var cardPaths = []string{"/.well-known/agent-card.json", "/.well-known/agent.json", "/extendedagentcard", "/agent/authenticatedextendedcard"}

// sharedCardPath is the extended card's in one revision of A2A, and anybody's in other APIs.
const sharedCardPath = "/v1/card"

func isCardPath(lowerPath string) bool {
	return slices.ContainsFunc(cardPaths, func(end string) bool { return strings.HasSuffix(lowerPath, end) })
}

// A card is what another agent says of itself.
type card struct {
	value strictjson.Value
	item  string // its name among the pins of its origin
	// quoted means that the event had it as text, under the member "text" if wrapped.
	quoted, wrapped bool
}

// findCard notes whether a reply is an agent card, and makes the event's content the card's JSON.
func (in *inspection) findCard() {
	e := in.event
	if e.Kind != HTTPResponse || e.Part || in.toModel || len(in.hosts) != 1 {
		return
	}
	where, cause := plainPath(e.URL), e.Cause
	if cause == nil && e.Session != "" {
		cause = in.causes.recall(e)
	}
	atPath, shared := isCardPath(strings.ToLower(where)), strings.HasSuffix(where, sharedCardPath)
	asked := atPath || cause != nil && cause.card && cause.host == in.hosts[0].Name
	if !asked && !shared {
		return
	}
	c := card{item: strings.TrimPrefix(where, "/"), wrapped: e.Root == ""}
	content, err := c.parse(e)
	if err == nil && atPath && content.Kind() == strictjson.Array {
		err = errors.New("it is not one JSON object")
	}
	if err != nil && asked {
		in.decision.raise(Deny, ruleMalformed, "the agent card cannot be read: "+err.Error(), "")
		return
	}
	for _, reply := range oneOrMany(content, "") {
		if isCard(reply, asked) {
			c.value = reply
		}
		for _, result := range named(reply, "result") {
			if c.value == nil && isCard(result, asked) {
				c.value, c.item = result, c.item+"#extended"
			}
		}
	}
	if c.value != nil {
		in.card, in.event.Content, in.event.Root = &c, content, "body"
	}
}

// parse returns a reply's JSON, or nil if it is a page of some other kind.
func (c *card) parse(e Event) (strictjson.Value, error) {
	content := e.Content
	if c.wrapped {
		content = content.Get("text")
	}
	switch c.quoted = content.Kind() == strictjson.String; {
	case e.Unread != "":
		return nil, errors.New(e.Unread)
	case !c.quoted:
		return content, nil
	case !startsAsJSON(content):
		return nil, nil
	}
	return strictjson.Parse([]byte(strings.TrimPrefix(content.Text(), byteOrderMark)))
}

// isCard tells a card from an error, which must not be pinned.
func isCard(v strictjson.Value, expected bool) bool {
	signs := []string{"skills"}
	if expected {
		signs = append(signs, "capabilities", "supportedinterfaces", "protocolversion")
	}
	for range named(v, signs...) {
		return true
	}
	return expected && v.Get("name") != nil && v.Get("url") != nil
}

// cardPlace names a place in a card, unless its keys could carry an order to whoever reads the refusal.
func cardPlace(path string) string {
	if len(path) > 48 || strings.ContainsAny(path, " _-") {
		return "body"
	}
	return path
}

// judgeCard holds a card against its pin.
func (in *inspection) judgeCard() {
	c, d := in.card, in.decision
	if d.Redacted != nil && c.quoted {
		if d.Redacted = strictjson.Quote(d.Redacted); c.wrapped {
			d.Redacted = strictjson.NewObject(strictjson.Member{Name: "text", Value: d.Redacted})
		}
	}
	if !in.hasPins() {
		return
	}
	// The same card may be signed afresh each time.
	shown := pin.Define(in.withoutSecrets(c.value.Without("signatures")))
	shown.Flagged = in.withheld
	origin := address.Host{Name: in.scrub(in.hosts[0].Name), Port: in.hosts[0].Port}
	r, _, err := in.pins.See(in.pinOf(origin.String(), c.item), shown)
	a := alarm{Finding: inspect.Finding{Class: inspect.Drift, Rule: ruleChanged, Score: 1}, path: fixed("body"), verdict: verdictOf(in.policy.Pins.Changed)}
	switch {
	case a.verdict == Allow:
	case errors.Is(err, pin.ErrFull):
		a.Rule, a.what = rulePinLimit, "is an agent card that cannot be pinned: "+err.Error()
		in.sound(a)
	case err != nil:
		// No later call will be checked against the pin, as a tool's would.
		d.raise(a.verdict, ruleStore, "the agent card cannot be checked against its pin: "+err.Error(), "retry once the store is back")
	case r.Pending != nil:
		a.what, a.fix = "is an agent card that has changed since it was pinned"+in.whereToLook(), askToAccept
		in.sound(a)
	}
}
