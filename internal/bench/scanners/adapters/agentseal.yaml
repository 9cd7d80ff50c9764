# It connects to the servers in a client's configuration. The one that it finds is a stub that replays tools.json.
name: agentseal
install: pipx install agentseal==0.10.0
checked: 0.10.0
command: [agentseal, scan-mcp, --server, bench-stub, --output, json]
version_command: [agentseal, --version]
config: .cursor/mcp.json
findings: report.runtime_results.map(r, r.findings).flatten()
failure: report.servers_connected != 1
severity: finding.severity
# Its other rules are about text that gives the model orders.
class: '{"MCPR-108": "ASI02", "MCPR-109": "ASI03"}[?finding.code].orValue("ASI01")'
