# Naming the phases leaves out those that ask outside services.
name: sigil
install: cargo install sigil-cli --version 1.3.7 --locked
checked: 1.3.7
command: [sigil, --format, json, scan, "{dir}", --no-cache, --ignore-ledger, --phases,
  "install-hooks,code-patterns,network-exfil,credentials,obfuscation,provenance,prompt-injection,skill-security,inference-security"]
version_command: [sigil, --version]
together: true # it compiles its rules at every start
findings: report.findings
failure: "!report.summary.complete"
severity: finding.severity
file: finding.file
class: >-
  [finding.?references, {"PromptInjection": "ASI01", "Credentials": "ASI03", "InstallHooks": "ASI04", "Provenance": "ASI04"}[?finding.phase]]
