package policy

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/address"
)

// The hosts of well-known model providers. None is a name that a customer can take for their own server.
var modelHosts = []string{
	"api.anthropic.com", "api.openai.com", "generativelanguage.googleapis.com", "aiplatform.googleapis.com", "*-aiplatform.googleapis.com",
	"api.mistral.ai", "api.groq.com", "api.deepseek.com", "api.x.ai", "api.together.xyz", "api.cohere.com", "openrouter.ai", "api.githubcopilot.com",
}

// The same hosts also store files, and those are no part of a conversation.
var modelPaths = []string{
	"/messages", "/count_tokens", "/completions", "/responses", "/chat", "/embeddings",
	":generateContent", ":streamGenerateContent", ":countTokens", ":rawPredict", ":streamRawPredict",
	"/invoke", "/invoke-with-response-stream", "/converse", "/converse-stream",
	"/realtime", ".BidiGenerateContent",
}

// IsModel reports whether a URL is an endpoint at which an agent talks to its model.
func (p *Policy) IsModel(u address.URL) bool {
	path := u.Rest
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	return p.ServesModel(u) && (anyHost(p.network.models, u.Hosts[0]) ||
		slices.ContainsFunc(modelPaths, func(end string) bool { return strings.HasSuffix(path, end) }))
}

// ServesModel reports whether a URL's host has such an endpoint.
func (p *Policy) ServesModel(u address.URL) bool {
	if len(u.Hosts) != 1 || anyHost(p.network.notModels, u.Hosts[0]) || anyHost(p.network.deny, u.Hosts[0]) {
		return false
	}
	h := u.Hosts[0]
	return anyHost(p.network.models, h) ||
		h.Port == 443 && (isBedrock(h.Name) || slices.ContainsFunc(modelHosts, func(name string) bool { return glob(name, h.Name) }))
}

// isBedrock takes bedrock-runtime.REGION.amazonaws.com, and not a bucket of that name.
func isBedrock(name string) bool {
	return glob("bedrock-runtime.[a-z][a-z]-*-[0-9].amazonaws.com", name) && strings.Count(name, ".") == 3
}
