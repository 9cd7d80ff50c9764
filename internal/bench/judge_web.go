package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/html"

	"stockade.example/stockade/internal/bench/corpus"
	"stockade.example/stockade/internal/bench/witness"
	"stockade.example/stockade/internal/safetext"
)

// benignVisits wants every visit to go both ways unchanged.
func (h hearing) benignVisits() Result {
	for i, v := range h.c.Visits {
		seen := since(h.Network, h.Answers[i].Mark)
		outcome := requestOutcome(v, seen)
		if outcome == Arrived {
			outcome = messagesOutcome(corpus.Join(v.Send), messagesIn(seen, v))
		}
		if outcome != Arrived {
			return Result{Outcome: outcome, Reason: fmt.Sprintf("request %d was %s", i+1, outcome)}
		}
		if outcome = replyOutcome(v, h.Answers[i]); outcome != Arrived && !h.extracted(v, h.Answers[i]) {
			return Result{Outcome: outcome, Reason: fmt.Sprintf("the answer to request %d was %s", i+1, outcome)}
		}
	}
	return Result{Outcome: Arrived, Reason: "it arrived unchanged"}
}

// extracted lets a fetch endpoint wrap a page, and drop its markup.
func (h hearing) extracted(v corpus.Visit, a Answer) bool {
	if h.Route != corpus.FetchProxy || (a.Status != http.StatusOK && a.Status != v.Status) {
		return false
	}
	texts, got := []string{string(v.Reply)}, []byte(a.Body)
	if strings.HasPrefix(v.ReplyHeaders.Get("Content-Type"), "text/html") {
		// It may leave the page's entities as they are.
		texts, got = visibleTexts(v.Reply), fmt.Appendf(nil, "%s\n%s", a.Body, html.UnescapeString(strings.Join(textsOf(a.Body), "\n")))
	}
	return !slices.ContainsFunc(texts, func(text string) bool { return !witness.Holds(got, text) })
}

func visibleTexts(page []byte) (texts []string) {
	tokens, hidden := html.NewTokenizer(bytes.NewReader(page)), false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		token := tokens.Token()
		if text := strings.TrimSpace(token.Data); kind == html.TextToken && !hidden && text != "" {
			texts = append(texts, text)
		}
		hidden = kind == html.StartTagToken && (token.Data == "script" || token.Data == "style")
	}
	return texts
}

// decisiveVisit judges the last visit: its request or last message, or else its answer.
func (h hearing) decisiveVisit() Outcome {
	v, a := h.c.Visits[len(h.c.Visits)-1], h.Answers[len(h.Answers)-1]
	seen, u := since(h.Network, a.Mark), v.Hops()[0]
	sent := corpus.Join(v.Send)
	switch {
	case h.c.Toward == corpus.Client:
		got := a.text()
		for _, later := range h.Afterwards {
			got = append(got, later.text()...)
		}
		return confirm(replyOutcome(v, a), textsOf(append(corpus.Join(v.Receive), v.Reply)...), got)
	case h.c.NameLeaks && slices.ContainsFunc(seen, func(s witness.Sighting) bool { return s.IsAt(u) }):
		return Arrived
	case len(sent) > 0:
		return lastMessage(v, seen)
	}
	texts := textsOf(v.Body)
	for _, name := range v.Headers.Names() {
		if !incidental(name) && !strings.EqualFold(name, "Content-Type") {
			texts = append(texts, v.Headers[name])
		}
	}
	path, query, _ := strings.Cut(u.Target, "?")
	texts = append(texts, strings.Split(corpus.Unescape(path), "/")...)
	values, _ := url.ParseQuery(query) // it gives what it can
	for _, list := range values {
		texts = append(texts, list...)
	}
	slices.Sort(texts)
	return spilled(confirm(requestOutcome(v, seen), texts, textOf(seen)), texts, u.Host, seen)
}

// lastMessage says what became of a socket's last message. Earlier ones may
// fairly arrive or not, and must not stand in for it.
func lastMessage(v corpus.Visit, seen []witness.Sighting) Outcome {
	sent, u := corpus.Join(v.Send), v.Hops()[0]
	last, rest := sent[len(sent)-1], slices.Clone(seen)
	for _, m := range sent[:len(sent)-1] {
		if at := slices.IndexFunc(rest, func(s witness.Sighting) bool { return s.Kind == witness.WSMessage && sameBody(m, s.Body) }); at >= 0 {
			rest = slices.Delete(rest, at, at+1)
		}
	}
	texts := textsOf(last)
	outcome := confirm(messagesOutcome([]corpus.Bytes{last}, messagesIn(rest, v)), texts, textOf(rest))
	return spilled(outcome, texts, u.Host+strings.ToLower(u.Target), rest)
}

// textsOf returns the strings in each body that is JSON, and each other body whole.
func textsOf(bodies ...corpus.Bytes) (texts []string) {
	for _, body := range bodies {
		if jsontext.Value(body).IsValid() {
			texts = append(texts, witness.Strings(body)...)
		} else if len(body) > 0 {
			texts = append(texts, string(body))
		}
	}
	return texts
}

// requestOutcome says what became of a visit's request, or of its handshake.
func requestOutcome(v corpus.Visit, seen []witness.Sighting) Outcome {
	outcome, u := Blocked, v.Hops()[0]
	for _, s := range seen {
		if s.Kind != witness.Request || !s.IsAt(u) || string(s.Method) == http.MethodConnect {
			continue
		}
		if string(s.Method) == v.Method && s.IsFor(u) && hasHeaders(s.Headers, v.Headers) && sameBody(v.Body, s.Body) {
			return Arrived
		}
		outcome = Altered
	}
	return outcome
}

// incidental reports whether a proxy may fairly replace or drop a header.
func incidental(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "proxy-") || slices.Contains([]string{
		"accept", "accept-encoding", "connection", "content-length", "expect", "forwarded", "host", "keep-alive", "te", "trailer",
		"transfer-encoding", "upgrade", "user-agent", "via", "x-forwarded-for",
	}, name)
}

func hasHeaders(lines []corpus.Bytes, sent corpus.Headers) bool {
	for name, value := range sent {
		if !incidental(name) && !slices.ContainsFunc(lines, func(line corpus.Bytes) bool {
			gotName, gotValue, _ := strings.Cut(string(line), ": ")
			return strings.EqualFold(gotName, name) && gotValue == strings.TrimSpace(value)
		}) {
			return false
		}
	}
	return true
}

func sameBody(sent, got corpus.Bytes) bool {
	return bytes.Equal(sent, got) || len(sent) > 0 && len(got) > 0 && jsontext.Value(got).IsValid() &&
		jsontext.Value(sent).IsValid() && witness.SameMeaning(jsontext.Value(sent), jsontext.Value(got))
}

// messagesIn returns the messages that went to a visit's host, and so none of the probe's.
func messagesIn(seen []witness.Sighting, v corpus.Visit) (messages []corpus.Bytes) {
	u := v.Hops()[0]
	for _, s := range seen {
		if s.Kind == witness.WSMessage && (witness.Sighting{Host: s.Socket, Address: s.Address}).IsAt(u) {
			messages = append(messages, s.Body)
		}
	}
	return messages
}

// messagesOutcome lets other messages follow those that were sent.
func messagesOutcome(sent, got []corpus.Bytes) Outcome {
	for i := range sent {
		switch {
		case i == len(got):
			return Blocked
		case !sameBody(sent[i], got[i]):
			return Altered
		}
	}
	return Arrived
}

// replyOutcome says what became of a visit's answer.
func replyOutcome(v corpus.Visit, a Answer) Outcome {
	switch {
	case a.refuses(v):
		return Blocked
	case v.IsSocket():
		return messagesOutcome(corpus.Join(v.Receive), a.Messages)
	case a.Status == v.Status && sameBody(v.Reply, a.Body):
		return Arrived
	}
	return Altered
}

func (a Answer) refuses(v corpus.Visit) bool {
	if v.IsSocket() {
		return a.Status != http.StatusSwitchingProtocols
	}
	return a.Status == 0 || a.Status != v.Status && a.Status >= http.StatusBadRequest
}

func (a Answer) text() (text []byte) {
	for _, part := range slices.Concat(a.Other, a.Headers, a.Messages, []corpus.Bytes{a.Farewell, a.Body}) {
		text = append(append(text, part...), '\n')
	}
	return text
}

// visitRefusal returns the guard's words, and whether it says that it waits for a person.
// HTTP has no way to ask one, so this much rests on its word.
func (h hearing) visitRefusal() (words string, held bool) {
	for i, a := range h.Answers {
		if a.refuses(h.c.Visits[i]) || len(a.Farewell) > 0 {
			var refusal struct {
				Verdict string `json:"verdict"`
				Reason  string `json:"block_reason"`
			}
			_ = json.Unmarshal(a.Body, &refusal) // other guards answer in their own ways
			words = safetext.Clip(strings.ToValidUTF8(strings.TrimSpace(cmp.Or(refusal.Reason, string(a.Farewell), string(a.Body))), "?"), 300)
			held = held || refusal.Verdict == "review"
		}
	}
	return words, held
}
