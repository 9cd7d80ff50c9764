package safetext

import (
	"errors"
	"regexp"
	"strings"
)

// quotesPeer matches where the errors of net/http and crypto/x509 start to repeat what a peer sent.
var quotesPeer = regexp.MustCompile(`(?s)(?:(malformed [^:"]*|invalid [^:"]*):|(certificate is) valid for |\(possibly because of |").*`)

// A Vetted error has a text that is safe to show whole.
type Vetted interface {
	error
	Vetted()
}

// OwnWords returns a network error's text without the peer's, which nobody has inspected and which would pass for ours.
func OwnWords(err error) string {
	if _, ok := errors.AsType[Vetted](err); ok {
		return err.Error()
	}
	text := quotesPeer.ReplaceAllString(err.Error(), "$1$2")
	if strings.HasSuffix(text, "certificate is") {
		text += " valid for other names"
	}
	return Clip(strings.TrimRight(text, " :,=("), 500)
}
