# Naming the phases leaves out those that ask outside services.
name: sigil
install: cargo install sigil-cli --version 1.3.7 --locked
command: [sigil, --format, json, scan, "{dir}", --no-cache, --ignore-ledger, --phases,
  "install-hooks,code-patterns,network-exfil,credentials,obfuscation,provenance,prompt-injection,skill-security,inference-security"]
version_command: [sigil, --version]
findings: report.findings
severity: finding.severity
