package mcp

import (
	"fmt"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/guard/session"
	"stockade.example/stockade/internal/strictjson"
)

// elicitRevision is the first protocol revision in which a client can be asked. Revisions sort as text.
const elicitRevision = "2025-06-18"

// widenField is the form's one field. It is optional, so that a client which shows only buttons can approve.
const widenField = "whole_tool"

// showsForms reads a client's capabilities. One that names no mode of elicitation means forms.
func showsForms(capabilities strictjson.Value) bool {
	modes := capabilities.Get("elicitation")
	return modes.Kind() == strictjson.Object && (modes.Get("form").IsSet() || !modes.Get("url").IsSet())
}

// form returns the params of the elicitation that puts a question.
func form(q *session.Question) strictjson.Value {
	text := "Stockade asks: may this run? Accept to approve it once, or decline to deny it.\n\n" + guard.Describe(*q)
	help := fmt.Sprintf("Whatever its arguments, where it needs review for the same reasons, in this session, for up to %.0f hours.", session.GrantLife.Hours())
	return fmt.Appendf(nil, `{"message":%s,"requestedSchema":{"type":"object","properties":{%q:`+
		`{"type":"boolean","title":"Also approve later calls of this tool","description":%q,"default":false}}}}`,
		strictjson.Quote(text), widenField, help)
}

// A choice is what came of a question.
type choice int

const (
	unanswered choice = iota // not in the client, at least
	dismissed
	declined
	accepted
	widened
)

// readChoice reads the result of an elicitation. What is not plainly an answer approves nothing.
func readChoice(result strictjson.Value) choice {
	switch action := result.Get("action").Text(); {
	case action == "decline":
		return declined
	case action != "accept":
		return dismissed
	case string(result.Get("content", widenField)) == "true":
		return widened
	}
	return accepted
}

// record gives the guard a person's choice.
func (c *conversation) record(reviewID string, said choice) {
	answer, isAnswer := map[choice]session.Answer{declined: session.Deny, accepted: session.ApproveOnce, widened: session.ApproveTool}[said]
	if !isAnswer {
		return
	}
	if err := c.Guard.Answer(reviewID, answer); err != nil {
		c.report("the answer to request %s was not recorded: %v", reviewID, err)
		if said == declined {
			c.withdraw(reviewID) // it may have been approved elsewhere a moment ago
		}
	}
}

func (c *conversation) withdraw(reviewID string) {
	if err := c.Guard.Answer(reviewID, session.Withdraw); err != nil {
		c.report("request %s could not be withdrawn: %v", reviewID, err)
	}
}

// ask puts a call that needs review to the person at the client, if the client can show it.
func (c *conversation) ask(m message, r *request, d guard.Decision) (out outcome, asked bool) {
	switch {
	case c.unasked || d.Verdict != guard.Review || d.Question == nil || !m.isRequest() || r.batch != nil || m.method == methodListen:
		return outcome{}, false
	case r.stateless:
		return c.askByResult(m, r, d)
	}
	return c.hold(m, r, d)
}

// settle deals with a call whose question has closed. Pending words why it was waiting.
func (c *conversation) settle(m message, r *request, said choice, pending string) outcome {
	if said == dismissed {
		return c.refuse(c.client, r, pending)
	}
	// The session and the client's roots may have changed while the person thought.
	events, err := c.clientEvents(m, r)
	if err != nil {
		return c.refuse(c.client, r, c.malformed(c.client, err))
	}
	edits, d := c.judge(c.client, m, events[0], events[1:]...)
	switch {
	case said == declined && d.Verdict != guard.Deny:
		// Whatever has changed since, no means no.
		if d.ReviewID != "" {
			c.withdraw(d.ReviewID)
		}
		return c.refuse(c.client, r, "Stockade did not run this, because the user declined it.")
	case said == unanswered && d.Verdict == guard.Review:
		return c.refuse(c.client, r, noAnswerYet+d.Explain())
	}
	return c.carryOut(c.client, m, r, edits, d)
}
