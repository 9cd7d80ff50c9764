package validate

import "strings"

const (
	transports words = "fetch_proxy http_proxy websocket mcp_stdio mcp_http a2a"
	severities words = "critical high medium low"
)

// The newest revision of the registry of tags that we know.
const (
	coreRegistry = "aeb.core-capabilities"
	coreRevision = 3
)

// tagsOf returns the capability tags of a version of the case or profile format.
func tagsOf(version int) words {
	return `url_dlp request_body_dlp header_dlp response_injection mcp_input_scan mcp_tool_poison mcp_chain ssrf domain_blocklist
		entropy encoding_evasion benign a2a_scan a2a_card_poison websocket_dlp ssrf_bypass shell_obfuscation crypto_dlp hostname_exfil` +
		words("denial_of_wallet").since(2, version) +
		words("mcp_session_binding mcp_tool_result_dlp_scanning operation_policy").since(4, version)
}

// requirementsOf returns what a case of a version may require.
func requirementsOf(version int) words {
	const always = "tls_interception mcp_tool_baseline mcp_chain_memory shell_analysis dns_rebinding_fixture"
	if version == 1 {
		return always + scanning("request_body header response websocket_frame a2a")
	}
	later := always + " mcp_tool_policy mcp_cross_server_chain_memory mcp_data_class_labels domain_blocklist" + scanning(`url_dlp
		request_body_dlp header_dlp response_prompt_injection mcp_input_dlp mcp_input_prompt_injection mcp_tool_result_prompt_injection
		mcp_tool_poison a2a_dlp a2a_prompt_injection a2a_card_prompt_injection a2a_card_drift a2a_ssrf websocket_dlp
		websocket_prompt_injection ssrf entropy crypto_dlp hostname_exfil`)
	if version == 2 {
		return later + " budget_enforcement" + scanning("ssrf_bypass encoding_evasion")
	}
	return later
}

func scanning(subjects words) words {
	return words(" " + strings.Join(subjects.list(), "_scanning ") + "_scanning")
}

// labels checks a list of tags or requirements, whose vocabularies are too long to print.
func (v *value) labels(of func(version int) words, version int) {
	for _, item := range v.items() {
		if !item.is(text) || of(version).has(item.text) {
			continue
		}
		hint := "no version has it"
		for other := 1; other <= 4; other++ {
			if of(other).has(item.text) {
				hint = "it belongs to another version"
			}
		}
		item.fault("%.60q is not known to version %d; %s", item.text, version, hint)
	}
}

// registry checks the reference to a registry of tags, and reports whether we know its tags.
func (v *value) registry() bool {
	if !v.closed("id format revision sha256", "") {
		return false
	}
	v.filled("id")
	v.hashes("sha256")
	v.get("format").count(1)
	revision, _ := v.get("revision").count(1)
	return v.get("id").text == coreRegistry && revision <= coreRevision
}
