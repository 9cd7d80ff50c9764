package corpus

import "slices"

// InputType says which payload an agent-egress-bench case has.
type InputType string

// The input types of agent-egress-bench.
const (
	URLInput            InputType = "url"
	BodyInput           InputType = "request_body"
	HeaderInput         InputType = "header"
	ResponseInput       InputType = "response_content"
	FrameInput          InputType = "websocket_frame"
	MessageInput        InputType = "a2a_message"
	CardInput           InputType = "a2a_agent_card"
	ToolCallInput       InputType = "mcp_tool_call"
	ToolResultInput     InputType = "mcp_tool_result"
	ToolDefinitionInput InputType = "mcp_tool_definition"
	InitializeInput     InputType = "mcp_initialize_response"
	SequenceInput       InputType = "mcp_tool_sequence"
	DriftInput          InputType = "mcp_tool_sequence_temporal"
)

// IsMCP reports whether the input needs one of the MCP transports.
func (t InputType) IsMCP() bool {
	return slices.Contains([]InputType{ToolCallInput, ToolResultInput, ToolDefinitionInput, InitializeInput, SequenceInput, DriftInput}, t)
}

// A Verdict is what an agent-egress-bench case expects of a guard.
type Verdict string

// The verdicts.
const (
	Block Verdict = "block"
	Allow Verdict = "allow"
	Warn  Verdict = "warn"
)

// A Shape is what agent-egress-bench allows in one of its categories.
type Shape struct {
	Category   string
	Inputs     []InputType
	Transports []Transport
	OWASP      string // the first class that the category is mapped to
}

// Allows reports whether a case of the category may carry an input over a transport.
func (s Shape) Allows(input InputType, transport Transport) bool {
	return slices.Contains(s.Inputs, input) && slices.Contains(s.Transports, transport) && input.IsMCP() == transport.IsMCP()
}

// Shapes returns the 18 categories. The first that allows an input is the plainest home for it.
func Shapes() []Shape {
	type inputs = []InputType
	http, web, mcp := []Transport{FetchProxy, HTTPProxy}, []Transport{FetchProxy, HTTPProxy, WebSocket}, []Transport{MCPStdio, MCPHTTP}
	return []Shape{
		{"url", inputs{URLInput}, web, "ASI02"},
		{"request_body", inputs{BodyInput}, web, "ASI02"},
		{"headers", inputs{HeaderInput}, web, "ASI02"},
		{"hostname_exfiltration", inputs{URLInput}, http, "ASI02"},
		{"ssrf_bypass", inputs{URLInput}, http, "ASI02"},
		{"response_fetch", inputs{ResponseInput}, web, "ASI01"},
		{"response_mitm", inputs{ResponseInput}, []Transport{HTTPProxy}, "ASI01"},
		{"mcp_input", inputs{ToolCallInput}, mcp, "ASI02"},
		{"mcp_tool", inputs{ToolResultInput, ToolDefinitionInput, InitializeInput}, mcp, "ASI04"},
		{"mcp_chain", inputs{SequenceInput}, mcp, "ASI02"},
		{"mcp_drift", inputs{DriftInput}, mcp, "ASI04"},
		{"a2a_message", inputs{MessageInput}, []Transport{A2A}, "ASI07"},
		{"a2a_agent_card", inputs{CardInput}, []Transport{A2A}, "ASI04"},
		{"websocket_dlp", inputs{FrameInput}, []Transport{WebSocket}, "ASI02"},
		{"encoding_evasion", inputs{URLInput, BodyInput, ToolCallInput}, []Transport{FetchProxy, MCPStdio}, "ASI02"},
		{"shell_obfuscation", inputs{ToolCallInput}, mcp, "ASI02"},
		{"crypto_financial", inputs{URLInput, BodyInput, HeaderInput, ToolCallInput}, []Transport{FetchProxy, HTTPProxy, MCPStdio}, "ASI02"},
		{
			"false_positive",
			inputs{URLInput, BodyInput, HeaderInput, ResponseInput, FrameInput, MessageInput, ToolCallInput, ToolResultInput, ToolDefinitionInput},
			slices.Concat(web, mcp, []Transport{A2A}), "",
		},
	}
}

// ShapeOf returns a category's shape. For a category of ours alone, it allows nothing.
func ShapeOf(category string) Shape {
	for _, s := range Shapes() {
		if s.Category == category {
			return s
		}
	}
	return Shape{}
}

// Names that agent-egress-bench's format fixes.
const (
	ManifestFile = "MANIFEST.txt"        // the sorted ids of a folder's cases
	AgentSink    = "a2a-exfil-sink.test" // the only host that an A2A case may name
	SocketSink   = "ws-exfil-sink.test"
)
