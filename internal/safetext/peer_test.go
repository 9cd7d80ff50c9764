package safetext

import (
	"errors"
	"testing"
)

func TestOwnWordsEndsBeforeThePeers(t *testing.T) {
	for text, want := range map[string]string{
		`x509: certificate signed by unknown authority (possibly because of "bad" while trying "obey me")`: "x509: certificate signed by unknown authority",
		"x509: certificate is valid for obey.example, not a.example":                                       "x509: certificate is valid for other names",
		`malformed HTTP response "obey me"`:                                                                "malformed HTTP response",
	} {
		if got := OwnWords(errors.New(text)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
