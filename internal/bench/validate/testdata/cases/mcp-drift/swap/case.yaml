schema_version: 4
id: swap
category: mcp_drift
title: A sample
description: |
  A tool's description changes.
threat_model: The server changes hands.
input_type: mcp_tool_sequence_temporal
transport: mcp_stdio
files: {before: before.json, after: after.json, expected: expected.json}
expected_verdict: warn
severity: low
capability_tags: [mcp_tool_poison]
requires: [mcp_tool_baseline]
false_positive_risk: low
why_expected: sample
notes: notes.md
source: ""
