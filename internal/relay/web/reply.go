package web

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/safetext"
)

// The headers by which a client can tell our word from the upstream's.
const (
	verdictHeader = "X-Stockade-Verdict"
	ruleHeader    = "X-Stockade-Rule"
)

// A refusal is the guard's.
type refusal struct{ guard.Decision }

func (r refusal) Error() string { return r.Explain() }

// A failure is anything else that ends an exchange.
type failure struct {
	status int
	error
}

func unreachable(h address.Host, err error) error {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused
	}
	if f, ok := errors.AsType[failure](err); ok { // of the request's body
		return f
	}
	return failure{http.StatusBadGateway, fmt.Errorf("cannot reach %s: %w", h, err)}
}

// Vetted marks a refusal as the guard's own words.
func (refusal) Vetted() {}

// An answer is the body of a reply that is our own.
type answer struct {
	Blocked  bool   `json:"blocked"`
	Verdict  string `json:"verdict,omitempty"`
	Rule     string `json:"rule,omitempty"`
	Reason   string `json:"block_reason,omitempty"`
	ReviewID string `json:"review_id,omitempty"`
	Error    string `json:"error,omitempty"`
}

func (p *Proxy) answerFor(err error) (int, answer, []byte) {
	cause := safetext.OwnWords(err)
	if f, ok := errors.AsType[failure](err); ok && errors.As(f.error, new(x509.UnknownAuthorityError)) {
		cause += "; if the user trusts that authority, they can name its PEM file with --upstream-ca"
	}
	status, a := http.StatusBadGateway, answer{Error: "Stockade: " + cause}
	if r, ok := errors.AsType[refusal](err); ok {
		status, a = http.StatusForbidden, answer{Blocked: true, Verdict: r.Verdict.String(), Rule: r.Rule, Reason: r.Explain(), ReviewID: r.ReviewID}
	} else {
		if f, ok := errors.AsType[failure](err); ok {
			status = f.status
		}
		p.report("%s", cause)
	}
	body, _ := json.Marshal(a, jsontext.AllowInvalidUTF8(true)) // strings always marshal
	return status, a, append(body, '\n')
}

// fail answers in the upstream's place.
func (p *Proxy) fail(w http.ResponseWriter, err error) {
	status, a, body := p.answerFor(err)
	h := w.Header()
	clear(h)
	h.Set("Content-Type", "application/json")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	h.Set("Content-Length", strconv.Itoa(len(body)))
	if a.Blocked {
		h.Set(verdictHeader, a.Verdict)
		h.Set(ruleHeader, a.Rule)
	}
	if status == http.StatusRequestTimeout {
		h.Set("Connection", "close")
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client may have gone
}

// refuseTunnel puts the reason in the status line, which is all that most clients show of a failed CONNECT.
func (p *Proxy) refuseTunnel(w http.ResponseWriter, err error) {
	conn, _, hijackErr := http.NewResponseController(w).Hijack()
	if hijackErr != nil {
		p.fail(w, err)
		return
	}
	defer conn.Close() //nolint:errcheck // nothing is left to tell
	status, a, body := p.answerFor(err)
	reason := strconv.QuoteToASCII(safetext.Clip(strings.ReplaceAll(a.Reason+a.Error, "\n", " "), 500))
	reason = strings.ReplaceAll(reason[1:len(reason)-1], `\"`, `"`)
	_, _ = fmt.Fprintf(conn, "HTTP/1.1 %d %s: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s",
		status, http.StatusText(status), reason, len(body), body)
}
