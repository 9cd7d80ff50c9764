# Its YARA mode reads tool definitions, not code. Its other analyzers need an LLM or Cisco's service.
name: cisco
install: pipx install cisco-ai-mcp-scanner==4.8.7
checked: 4.8.7
command: [mcp-scanner, --analyzers, yara, --format, raw, static, --tools, "{tools}"]
env: {LITELLM_LOCAL_MODEL_COST_MAP: "True"} # or it downloads a price table
exit: [0]
findings: report.scan_results.map(r, r.findings.yara_analyzer).filter(f, f.total_findings > 0)
failure: report.scan_results.filter(r, r.status != "completed").map(r, r.status)
severity: finding.severity
levels: [unknown, info, low, medium, high]
class: >-
  finding.threat_names.map(name, {
    "PROMPT INJECTION": "ASI01", "TOOL POISONING": "ASI01", "DATA EXFILTRATION": "ASI01 ASI02",
    "INJECTION ATTACK": "ASI02 ASI05", "SYSTEM MANIPULATION": "ASI02", "CREDENTIAL HARVESTING": "ASI03", "CODE EXECUTION": "ASI05"
  }[?name])
