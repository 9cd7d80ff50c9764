name: bandit
install: pipx install bandit==1.9.4
checked: 1.9.4
command: [bandit, -r, "{dir}", -f, json, -q, --ignore-nosec]
version_command: [bandit, --version]
languages: [python]
findings: report.results
failure: report.errors.map(e, e.reason)
severity: finding.issue_severity
levels: [undefined, low, medium, high]
class: finding.issue_cwe.?id
