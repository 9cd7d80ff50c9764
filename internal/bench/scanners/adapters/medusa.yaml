# It takes minutes to load its rules, so one run scans all the servers.
name: medusa
install: pipx install medusa-security==2026.7.0
checked: 2026.7.0
command: [medusa, scan, "{dir}", --format, json, --output, "{out}", --no-cache, --workers, 1, --screening]
version_command: [medusa, --version]
together: true
exit: [0]
report: "{out}/medusa-scan-*[0-9].json"
findings: report.findings
severity: finding.severity
levels: [undefined, info, low, medium, high, critical]
class: finding.?cwe
file: finding.file
