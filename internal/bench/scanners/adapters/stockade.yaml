name: stockade
install: built in
command: ["{stockade}", scan, --format, json, "{dir}"]
version_command: ["{stockade}", --version]
languages: [python, typescript, javascript, go]
findings: report.findings
severity: finding.severity
class: "[finding.cwe, finding.owasp]"
