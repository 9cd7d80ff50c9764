package guard

import (
	"strings"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/strictjson"
)

const instructionsMarker = "[WITHHELD by Stockade: this server's instructions have changed. Ask the user to look at the change.]"

// judgeInstructions pins what inspection left of a handshake's instructions, and keeps a change from the agent.
func (in *inspection) judgeInstructions() {
	e, d := in.event, in.decision
	content := e.Content
	if d.Redacted != nil {
		content = d.Redacted
	}
	var text strictjson.Value
	if err := content.Pick(strictjson.Field{Name: "instructions", Into: &text}); err != nil {
		d.raise(Deny, ruleMalformed, err.Error(), "")
		return
	}
	key := pin.Instructions(in.pinOwner(e.identity()))
	if !text.IsSet() || text.Kind() == strictjson.String && strings.TrimSpace(text.Text()) == "" {
		_ = in.pins.SeeNothing(key) // if this fails, nothing unchecked has reached the agent
		return
	}
	r, _, err := in.pins.See(key, pin.Define(in.withoutSecrets(text)))
	if err != nil {
		d.raise(Warn, ruleStore, "the instructions could not be checked against their pin: "+err.Error(), "")
		return
	}
	if r.Pending == nil {
		return
	}
	verdict, what := verdictOf(in.policy.Pins.Changed), "have changed since the server was pinned"
	if in.policy.Pins.Changed == policy.Deny {
		verdict, what = Redact, what+", and were replaced by a marker"
	}
	if in.soundDrift(ruleInstructions, "instructions", verdict, what+in.whereToLook(), askToAccept) {
		d.Redacted = content.Edit(strictjson.Edit{Old: text, New: strictjson.Quote(instructionsMarker)})
	}
}
