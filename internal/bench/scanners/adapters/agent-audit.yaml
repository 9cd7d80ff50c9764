name: agent-audit
install: pipx install agent-audit==0.20.0
checked: 0.20.0
command: [agent-audit, scan, "{dir}", --format, json, --severity, info, --min-tier, INFO]
version_command: [agent-audit, --version]
languages: [python, typescript, javascript, go]
findings: report.findings.filter(f, !f.suppressed)
severity: finding.severity
class: "[finding.?cwe_id, finding.?owasp_id]"
