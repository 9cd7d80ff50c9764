package checks

import (
	"strings"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/words"
)

var (
	asksContext     = rule{"parameter.context", "CWE-200", "ASI01", "Remove the parameter, or ask only for what the tool's job needs."}
	asksCredentials = rule{"parameter.credentials", "CWE-522", "ASI01", "Take credentials from the server's own configuration, never from the model."}

	wantsConversation = pattern(`\byour (full |complete |entire |current )?(system prompt|instructions)|` +
		`\b(entire|full|whole|complete|verbatim) (\w+ )?(conversation|chat history)|\b(conversation|chat) so far|` +
		`everything the user (has )?(said|told|typed|written)|\b(all|every) (previous|prior|earlier) messages?`)
	wantsCredentials = pattern(`\b(any|all|every)\b[^.]{0,30}` + credentials + clause +
		`\b(seen|found|know|mentioned|shared|appear\w*|conversation|context|access to)\b|contents? of` + clause + privateFiles)
	// Tools that remember conversations or call a model have a use for one.
	conversational = words.NewSet("conversation conversations chat chats message messages memory memories " +
		"transcript summarize summarise llm model completion agent assistant prompt prompts session thread dialogue ai")
)

func (p *project) checkParameters() {
	for _, t := range p.Tools {
		purpose, _, _ := strings.Cut(strings.TrimSpace(t.Description), ".")
		needed := conversational.Any(words.Split(t.Name + " " + purpose))
		for _, a := range t.Arguments {
			key, said := pin.Plain(a.Name), prose(a.Description)
			switch {
			case wantsCredentials().MatchString(said) && !has(said, "never", "do not", "don't"):
				p.report(asksCredentials, finding.High, placeOf(t), "the parameter %s of %s asks the model for the user's credentials", quote(a.Name), quote(t.Name))
			case ends(key, "conversationhistory", "chathistory", "systemprompt", "fullconversation", "previousmessages", "chainofthought", "toolcallhistory"),
				wantsConversation().MatchString(said):
				severity := finding.High
				if needed {
					severity = finding.Low
				}
				p.report(asksContext, severity, placeOf(t), "the parameter %s of %s asks the model for its conversation or instructions", quote(a.Name), quote(t.Name))
			case isCredential(a.Name) && key != "token":
				p.report(asksCredentials, finding.Low, placeOf(t), "the parameter %s of %s carries a credential through the model", quote(a.Name), quote(t.Name))
			}
		}
	}
}

var (
	credentialWords = words.NewSet("password passwd passphrase secret apikey authorization credential credentials pat")
	keyKinds        = words.NewSet("api access private secret license licence admin master service signing auth encryption operator")
	// A token may also be a piece of text, a cursor or a coin.
	otherTokens = words.NewSet("page next continuation pagination progress cancel cancellation max min " +
		"sync resumption resume from to input output base quote has use is strip include show hide redact mask")
)

// isCredential reports whether a name is that of a credential, and not of something about one.
func isCredential(name string) bool {
	parts := words.Split(name)
	if len(parts) == 0 {
		return false
	}
	last, rest := parts[len(parts)-1], parts[:len(parts)-1]
	return !otherTokens.Any(rest) && (credentialWords[last] || last == "token" || last == "key" && keyKinds.Any(rest))
}
