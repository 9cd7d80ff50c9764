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
# It seldom gives a CWE, so its words are read too.
class: >-
  [finding.?cwe] + [
    ["ASI01", "prompt injection|tool poison|hidden instruction|shadowing"],
    ["ASI02", "sql|path traversal|ssrf|argument injection"],
    ["ASI03", "secret|credential|all interfaces|authentication|cors|rebinding"],
    ["ASI04", "supply chain|install (hook|script)|squat|rug.?pull"],
    ["ASI05", "command injection|shell|subprocess|eval|code injection|deseriali|yaml|pickle|template injection"],
    ["ASI07", "tls|ssl|certificate|insecure http"]
  ].filter(kind, finding.issue.lowerAscii().matches(kind[1])).map(kind, optional.of(kind[0]))
file: finding.file
