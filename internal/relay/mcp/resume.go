package mcp

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// In the stateless revision, whoever needs input ends the call with an
// input_required result, and the client makes it again with the answers.

const (
	// ownMark starts the ids and request states of any Stockade process.
	ownMark = "stockade-"
	// inputName is that of our question among a result's input requests.
	inputName = "stockade-approval"

	stateLife     = 15 * time.Minute
	maxStates     = 256
	maxStateBytes = 256 << 10 // of the server's state and its answers, which one of ours wraps
)

// A callDigest stands for all of a call that stays the same from one round to the next.
type callDigest [sha256.Size]byte

// A round is a call that we ended with a question. Its request state is a
// random name for it, so it cannot be forged or altered, and works once.
type round struct {
	call              callDigest
	reviewID, pending string
	// What the call carried for the server, which asked first.
	state, responses strictjson.Value
	resumes          *guard.Cause
}

// A pause names a call that the server ended with questions of its own.
type pause struct {
	call  callDigest
	state [sha256.Size]byte
}

func pauseOf(call callDigest, state strictjson.Value) pause {
	return pause{call, sha256.Sum256([]byte(state.Text()))}
}

// canPause reports whether a method's result may ask for input, or be deferred.
func canPause(method string) bool {
	return method == methodCallTool || method == methodGetPrompt || method == methodRead
}

// askByResult ends a call with our question.
func (c *conversation) askByResult(m message, r *request, d guard.Decision) (outcome, bool) {
	state, responses := m.params.Get("requestState"), m.params.Get("inputResponses")
	if !canPause(m.method) || !showsForms(m.params.Get("_meta", "io.modelcontextprotocol/clientCapabilities")) || len(state)+len(responses) > maxStateBytes {
		return outcome{}, false
	}
	if !c.client.pending.remove(r) {
		return outcome{}, true
	}
	name := c.prefix + rand.Text() + c.seal(ticket{d.ReviewID, state, responses}, r.call)
	c.rounds.put(name, &round{r.call, d.ReviewID, d.Explain(), slices.Clone(state), slices.Clone(responses), r.resumes})
	return answer(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{"resultType":"input_required","inputRequests":{%q:{"method":%q,"params":%s}},"requestState":%q}}`,
		r.id, inputName, methodElicit, form(d.Question), name)), true
}

// A retry is the answer that a call brings to our question. Its round is nil if it brings none.
type retry struct {
	*round
	said choice
}

// resume ties a stateless call to the round before it. It returns the call as
// the server should get it, with nothing of ours, and any answer that it brought us.
func (c *conversation) resume(m message, r *request) (message, retry, error) {
	if !r.stateless || !canPause(m.method) {
		return m, retry{}, nil
	}
	var meta, state, responses strictjson.Value
	members, err := m.params.Split(field("_meta", &meta), field("requestState", &state), field("inputResponses", &responses))
	if err != nil {
		return m, retry{}, err
	}
	r.call = sha256.Sum256(append(strictjson.NewObject(members...).Canonical(), m.method...))
	if !state.IsSet() && !responses.IsSet() {
		return m, retry{}, nil
	}
	// The server may be another Stockade, so what it has issued is its own, whatever that looks like.
	var paused bool
	if r.resumes, paused = c.pauses.take(pauseOf(r.call, state)); paused {
		return m, retry{}, nil
	}
	result := responses.Get(inputName)
	if result == nil && !strings.HasPrefix(state.Text(), ownMark) {
		return m, retry{}, nil
	}

	// With a state that is spent, stale or for other arguments, the call starts afresh.
	var back retry
	before, ok := c.rounds.take(state.Text())
	if !ok {
		before, ok = c.roundElsewhere(state, r.call)
	}
	if ok && before.call == r.call {
		members = append(members, strictjson.Member{Name: "requestState", Value: before.state}, strictjson.Member{Name: "inputResponses", Value: before.responses})
		if r.resumes = before.resumes; result != nil {
			back = retry{before, readChoice(result)}
		}
	}
	params := strictjson.NewObject(append(members, strictjson.Member{Name: "_meta", Value: meta})...)
	m, err = parseMessage(m.raw.Edit(strictjson.Edit{Old: m.params, New: params}))
	return m, back, err
}
