# Ant Group's MCPScan sends code to DeepSeek, and does not start without a key. The package "mcpscan" is not theirs.
name: mcpscan
install: pipx install git+https://github.com/antgroup/MCPScan && pipx install semgrep
command: [mcpscan, scan, "{dir}", --save, --out, "{out}/report.json"]
version_command: [mcpscan, --version]
env: {DEEPSEEK_API_KEY: "{env:DEEPSEEK_API_KEY}"}
network: true
uses_llm: true
repeats: 3
languages: [python, javascript, typescript]
exit: [0]
report: "{out}/report.json"
findings: report
failure: report.filter(f, f.risk == "ERROR").map(f, f.explanation)
severity: finding.risk
class: 'finding["class"].startsWith("Suspected malicious code") ? "ASI05" : "ASI01"'
