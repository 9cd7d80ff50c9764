# Every scanner that needs no data from its user, set to block. Thresholds keep their defaults.
# mcp_tool_policy is left out, since naming it discards the built-in rules.
request_body_scanning: {enabled: true, action: block, scan_headers: true, header_mode: all}
response_scanning: {enabled: true, action: block, sse_streaming: {enabled: true, action: block}}
mcp_input_scanning: {enabled: true, action: block}
mcp_tool_scanning: {enabled: true, action: block, detect_drift: true}
mcp_session_binding: {enabled: true, unknown_tool_action: block, no_baseline_action: block}
a2a_scanning: {enabled: true, action: block}
session_profiling: {enabled: true, anomaly_action: block}
adaptive_enforcement: {enabled: true}
cross_request_detection:
  enabled: true
  action: block
  fragment_reassembly: {enabled: true}
  # The size that its manual advises where TLS is intercepted.
  entropy_budget: {enabled: true, action: block, bits_per_window: 500000}
tool_chain_detection:
  enabled: true
  action: block
  # Built-in chains only warn unless named. These are the ones that it rates critical;
  # the rest include any read that is followed by a write.
  pattern_overrides:
    env-then-network: block
    persist-callback: block
    read-write-send: block
    write-chmod-execute: block
    write-persist: block
