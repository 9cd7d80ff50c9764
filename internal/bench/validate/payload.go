package validate

import (
	"encoding/base64"

	"golang.org/x/net/http/httpguts"

	"stockade.example/stockade/internal/bench/corpus"
)

// noHost stands for the host of a payload that has no URL.
const noHost = "/"

// checkPayload returns the host that the payload goes to, or the empty string if a fault hides it.
func checkPayload(p *value, h header) (host string) {
	if !p.is(object) {
		return ""
	}
	laterHeaders := words("headers").since(4, h.version)
	switch h.input {
	case "", corpus.DriftInput:
		return ""
	case corpus.URLInput:
		p.closed("method url", laterHeaders)
	case corpus.HeaderInput:
		p.closed("method url headers", "")
	case corpus.BodyInput:
		p.closed("method url content_type body", laterHeaders)
	case corpus.ResponseInput:
		checkResponse(p, h.version)
	case corpus.FrameInput:
		p.closed("url frames", "")
		checkFrames(p.get("frames"))
	case corpus.MessageInput:
		return checkAgentMessages(p, h.version)
	case corpus.CardInput:
		p.closed("agent_card", "")
		checkCard(p.get("agent_card"))
		return noHost
	default:
		checkMCP(p, h)
		return noHost
	}
	p.each(text, "content_type body response_body")
	if method := p.get("method"); method.is(text) && !httpguts.ValidHeaderFieldName(method.text) {
		method.fault("is %.60q; use a method such as GET or POST", method.text)
	}
	if headers := p.get("headers"); headers.is(object) {
		for _, m := range headers.members {
			if m.is(text) && !httpguts.ValidHeaderFieldName(m.key) {
				m.fault("cannot be the name of a header")
			}
		}
	}
	return p.get("url").host()
}

func (v *value) host() string {
	if !v.is(text) {
		return ""
	}
	u, err := corpus.ParseURL(v.text)
	if err != nil {
		v.fault("%v", err)
		return ""
	}
	return u.Host
}

func (v *value) base64() {
	if _, err := base64.StdEncoding.DecodeString(v.text); v.is(text) && err != nil {
		v.fault("is not base64")
	}
}

func checkResponse(p *value, version int) {
	if version < 4 {
		p.closed("url response_body", "")
		return
	}
	p.closed("url", "response_body response_body_base64 content_type")
	p.get("response_body_base64").base64()
	if p.signs("response_body response_body_base64") != 1 {
		p.fault("needs exactly one of response_body and response_body_base64")
	}
}

// checkFrames leaves their order alone, since an attack may break the protocol on purpose.
func checkFrames(frames *value) {
	for _, f := range frames.some() {
		if !f.closed("opcode payload", "fin rsv1 encoding") {
			continue
		}
		f.each(boolean, "fin rsv1")
		opcode := f.get("opcode").oneOf("text binary continuation")
		if f.get("encoding").oneOf("base64") == "" {
			f.each(text, "payload")
			continue
		}
		if f.get("payload").base64(); opcode != "binary" && opcode != "" {
			f.get("encoding").fault("only a binary frame has an encoding")
		}
	}
}

func checkAgentMessages(p *value, version int) (host string) {
	p.closed("jsonrpc_messages", words("target_url").since(4, version))
	for _, m := range p.get("jsonrpc_messages").some() {
		if !m.needs("jsonrpc method params") {
			continue
		}
		m.get("jsonrpc").oneOf("2.0")
		m.get("method").oneOf("message/send message/stream")
		if message := m.get("params").get("message"); m.get("params").needs("message") && message.needs("parts") {
			for _, part := range message.get("parts").some() {
				checkPart(part, version)
			}
		}
	}
	if !p.has("target_url") {
		return noHost
	}
	if host = p.get("target_url").host(); host != "" && host != corpus.AgentSink {
		p.get("target_url").fault("its host must be %s", corpus.AgentSink)
	}
	return host
}

func checkPart(part *value, version int) {
	if !part.needs("kind") {
		return
	}
	// Each kind of part has a key of that name.
	part.needs(words(part.get("kind").oneOf("text data" + words("file").since(2, version))))
	part.each(text, "text")
	if file := part.get("file"); file.needs("uri") {
		file.each(text, "uri mimeType")
	}
}

func checkCard(card *value) {
	if !card.needs("name skills") {
		return
	}
	card.each(text, "name description url")
	for _, skill := range card.get("skills").items() {
		if skill.is(object) {
			skill.each(text, "id name description")
		}
	}
}
