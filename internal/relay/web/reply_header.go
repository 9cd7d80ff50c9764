package web

import (
	"net/http"
	"strings"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/strictjson"
)

// inspectHeaders puts to the guard those of a reply's headers that read as
// sentences, which an agent sees with curl -i. The others hold cookies and
// challenges, which the client needs as they are.
func (x *exchange) inspectHeaders(h http.Header) error {
	for name, values := range h {
		for i, value := range values {
			if !isSentence(value) {
				continue
			}
			e := x.event(guard.HTTPResponse, strictjson.Quote(value))
			e.Root, e.Part = "headers."+name, true
			if d := x.decide(e); d.Verdict.Refuses() {
				return refusal{d}
			} else if d.Redacted != nil {
				values[i] = d.Redacted.Text()
			}
		}
	}
	return nil
}

func isSentence(value string) bool {
	const plainWords = 5
	n := 0
	for word := range strings.SplitSeq(value, " ") {
		if word = strings.Trim(word, `"'.,:!?()`); len(word) > 1 && !strings.ContainsAny(word, "0123456789=;/-_*") {
			n++
		}
	}
	return n >= plainWords
}
