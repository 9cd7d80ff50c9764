package guard

import (
	"bytes"
	"fmt"
	"iter"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stockade.example/stockade/internal/inspect/address"
	"stockade.example/stockade/internal/strictjson"
)

// The methods of A2A, in every revision, that carry a message or a URL to be called back, and those that ask for a card.
var (
	a2aMethods = []string{
		"message/send", "message/stream", "tasks/send", "tasks/sendSubscribe", "tasks/pushNotification/set", "tasks/pushNotificationConfig/set",
		"SendMessage", "SendStreamingMessage", "SetTaskPushNotificationConfig", "CreateTaskPushNotificationConfig",
	}
	a2aCardMethods = []string{"agent/getAuthenticatedExtendedCard", "agent/authenticatedExtendedCard", "GetExtendedAgentCard"}
)

const byteOrderMark = "\ufeff"

// judgeA2A applies to a request for another agent the rules that other requests do not need.
func (in *inspection) judgeA2A() {
	e := in.event
	if e.Kind != HTTPRequest || in.toModel {
		return
	}
	where := strings.ToLower(plainPath(e.URL))
	in.asksCard = isCardPath(where)
	body := e.Content.Get("body")
	if body == nil {
		return
	}
	declared := strings.HasSuffix(where, "/message:send") || strings.HasSuffix(where, "/message:stream") ||
		strings.Contains(where, "/tasks/") && strings.Contains(where, "/pushnotificationconfigs")
	for _, kind := range named(e.Content.Get("headers"), "content-type") {
		declared = declared || strings.HasPrefix(strings.ToLower(kind.Head(64)), "application/a2a+json")
	}
	if body.Kind() == strictjson.String {
		if !startsAsJSON(body) {
			return
		}
		text := []byte(strings.TrimPrefix(body.Text(), byteOrderMark))
		var err error
		// What is too large to read whole is for inspection.opaque_uploads to settle.
		if body, err = strictjson.Parse(text); err != nil && e.Unread == "" && (declared || namesA2AMethod(text)) {
			in.decision.raise(Deny, ruleMalformed, "the A2A request cannot be read: "+err.Error(), "")
		}
		if err != nil {
			return
		}
	}
	for at, call := range oneOrMany(body, "body") {
		isA2A := declared
		for _, method := range named(call, "method") {
			isA2A = isA2A || slices.Contains(a2aMethods, method.Head(64))
			in.asksCard = in.asksCard || slices.Contains(a2aCardMethods, method.Head(64))
		}
		if isA2A {
			in.readA2A(call, at, 0)
		}
	}
}

// readA2A finds the message and the callback, which each revision and binding nests in its own way.
func (in *inspection) readA2A(v strictjson.Value, at string, depth int) {
	const deepest = 4 // params.configuration.taskPushNotificationConfig.pushNotificationConfig
	for name, value := range v.Members() {
		switch field := foldName(name); {
		case field == "message" || field == "request":
			in.judgeMessage(value, at+"."+name)
		case field == "url":
			in.addRemoteDestination(value, at+"."+name)
		case field != "metadata" && depth < deepest:
			in.readA2A(value, at+"."+name, depth+1)
		}
	}
}

// namesA2AMethod reads JSON as the most forgiving server would.
func namesA2AMethod(text []byte) bool {
	d := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for isMethod := false; ; {
		token, err := d.ReadToken()
		if err != nil {
			return false
		}
		word := ""
		if token.Kind() == '"' && d.StackDepth() <= 2 {
			word = token.String()
		}
		if isMethod && slices.Contains(a2aMethods, word) {
			return true
		}
		isMethod = strings.EqualFold(word, "method")
	}
}

func startsAsJSON(text strictjson.Value) bool {
	start := strings.TrimLeft(text.Head(1<<10), byteOrderMark+" \t\r\n")
	return start == "" && len(text) > 1<<10 || strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")
}

// plainPath returns a URL's path as a server would route it.
func plainPath(target string) string {
	written := address.ParseTarget(target).Rest
	if end := strings.IndexAny(written, "?#"); end >= 0 {
		written = written[:end]
	}
	if decoded, err := url.PathUnescape(written); err == nil {
		written = decoded
	}
	return path.Clean("/" + written)
}

// foldName makes one name of the spellings that servers take: fileWithUri, file_with_uri, FileWithURI.
func foldName(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.ToUpper(name)), "_", "")
}

// named yields the members of an object that go by any of the folded names.
func named(v strictjson.Value, names ...string) iter.Seq2[string, strictjson.Value] {
	return func(yield func(string, strictjson.Value) bool) {
		for name, value := range v.Members() {
			if slices.Contains(names, foldName(name)) && !yield(name, value) {
				return
			}
		}
	}
}

// oneOrMany yields an object, or the objects in an array, with their paths.
func oneOrMany(v strictjson.Value, at string) iter.Seq2[string, strictjson.Value] {
	return func(yield func(string, strictjson.Value) bool) {
		if v.Kind() == strictjson.Object {
			yield(at, v)
			return
		}
		i := 0
		for element := range v.Elements() {
			if element.Kind() == strictjson.Object && !yield(fmt.Sprintf("%s[%d]", at, i), element) {
				return
			}
			i++
		}
	}
}
