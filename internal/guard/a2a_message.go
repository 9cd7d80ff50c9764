package guard

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/inspect/smuggle"
	"stockade.example/stockade/internal/strictjson"
)

// judgeMessage reads a message's parts. Their values are searched for secrets with the rest of the body.
func (in *inspection) judgeMessage(message strictjson.Value, at string) {
	var said task
	var prose [][]byte
	readFile := func(v strictjson.Value, at string) {
		for name, uri := range named(v, "uri", "url", "filewithuri") {
			in.addRemoteDestination(uri, at+"."+name)
		}
		for name, encoded := range named(v, "bytes", "raw", "filewithbytes") {
			if text := in.judgeInline(encoded, at+"."+name); text != nil {
				said.add(text, at+"."+name)
			}
		}
	}
	for name, parts := range named(message, "parts", "content") {
		for at, part := range oneOrMany(parts, at+"."+name) {
			readFile(part, at)
			for name, file := range named(part, "file") {
				readFile(file, at+"."+name)
			}
			for name, data := range named(part, "data") {
				in.readDelegated(data, at+"."+name)
			}
			for _, text := range named(part, "text") {
				prose = append(prose, []byte(text.Text()))
			}
		}
	}
	for leaf := range message.Leaves(in.inline...) {
		if text := leaf.Bytes(); len(text) >= secret.Shortest {
			said.add(bytes.Clone(text), leaf.Path(at))
		}
	}
	if len(prose) > 1 {
		said.add(bytes.Join(prose, []byte(" ")), at)
	}
	in.judgeOrders(said, Deny)
}

// maxInline bounds the files that every walk of the body passes over. Any more are read twice.
const maxInline = 32

var standardAlphabet = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "")

// judgeInline returns a file's text. A file that is not text is judged as a binary upload is.
func (in *inspection) judgeInline(encoded strictjson.Value, path string) []byte {
	data, err := base64.RawStdEncoding.DecodeString(standardAlphabet.Replace(encoded.Text()))
	if err != nil || len(data) == 0 {
		return nil // and it is read as any other value
	}
	if len(in.inline) < maxInline {
		in.inline = append(in.inline, encoded)
	}
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		if found := smuggle.Value(data, nil); len(found) > 0 {
			in.soundSmuggled(found[0], fixed(path))
		}
		return data
	}
	for i, c := range data {
		if c < ' ' || c > '~' {
			data[i] = '\n'
		}
	}
	for _, m := range in.secrets.Scan(data, nil) {
		if hasKnownShape(m) {
			in.decision.secrets = splitSecrets // no scan of the value as it is written need find it
			in.sound(alarm{Finding: m.Finding, path: fixed(path), verdict: Deny, what: "holds a secret, and could leave this machine"})
		}
	}
	if in.event.Unread == "" {
		in.event.Unread = "it holds a binary file"
	}
	return nil
}

// addRemoteDestination adds a place to which the other agent is asked to connect. The request's own
// host stays its only one, since that is where its credentials go and what an exemption names.
func (in *inspection) addRemoteDestination(uri strictjson.Value, path string) {
	text := strings.TrimSpace(uri.Text())
	if strings.HasPrefix(strings.ToLower(text), "file:") {
		in.soundRuling(path, policy.Ruling{Action: policy.Deny, Rule: policy.RuleHostInternal, Reason: "it names a file on the other agent's machine"})
	} else if u, ok := in.readDestination("url", []byte(text)); ok && len(u.Hosts) > 0 && len(in.destinations) <= maxDestinations {
		in.destinations = append(in.destinations, destination{u, path, uri})
	} else if ok && len(u.Hosts) == 0 {
		in.soundHost(path, unknownHost, in.policy.UnreadableHost())
	}
}
