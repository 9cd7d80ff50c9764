package guard

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect/address"
)

// wholeTool is the path of a finding that is about a tool, and not about one call's arguments.
const wholeTool = "tool"

// exemptHosts is the most that an exemption is written for.
const exemptHosts = 8

// narrowest returns the keys of the narrowest exemption for a finding, each as a line of YAML.
func narrowest(e Event, rule, path string, hosts []address.Host) []string {
	keys := []string{"rule: " + rule}
	switch {
	case e.Tool == "":
	case e.Kind == HTTPRequest, e.Kind == HTTPResponse:
		keys = append(keys, "tool: "+policy.Quote(policy.ToolPattern("", e.Tool))) // its server is the host
	case e.Kind != ToolCall && e.Kind != ToolDefinition && (e.Tool == policy.ResourceRequest || e.Tool == policy.PromptRequest):
		keys = append(keys, "tool: "+policy.Quote(policy.RequestPattern(e.Server, e.Tool)))
	default:
		keys = append(keys, "tool: "+policy.Quote(policy.ToolPattern(e.Server, e.Tool)))
	}
	// A key that has been redacted cannot be named, but what holds it can.
	if before, _, redacted := strings.Cut(path, "[redacted"); redacted {
		path = before[:max(strings.LastIndexByte(before, '.'), 0)]
		if path == "arguments" {
			path = ""
		}
	}
	if (e.Kind.outbound() || e.Kind == ToolDefinition) && path != "" && path != wholeTool {
		keys = append(keys, "argument: "+policy.Quote(policy.Literal(policy.ArgumentName(path))))
	}
	if len(hosts) > 0 && len(hosts) <= exemptHosts && !slices.Contains(hosts, unknownHost) && path != wholeTool {
		var names []string
		for _, h := range hosts {
			if h.Port == 80 || h.Port == 443 {
				h.Port = 0
			}
			names = append(names, h.String())
		}
		keys = append(keys, "host: "+policy.QuoteList(slices.Compact(names)))
	}
	return append(keys, "reason: WHY")
}
