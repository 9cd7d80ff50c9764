# A result is a result of the rules, so you name them: SEMGREP_RULES is a local file or folder.
name: semgrep
install: pipx install semgrep==1.185.0
checked: 1.185.0
command: [semgrep, scan, --config, "{env:SEMGREP_RULES}", --metrics=off, --disable-version-check, --no-git-ignore, --disable-nosem, --jobs, 1, --json, "{dir}"]
version_command: [semgrep, --disable-version-check, --version]
exit: [0]
findings: report.results
failure: report.errors.filter(e, e.level == "error").map(e, e.message)
severity: >-
  {"INFO": "low", "WARNING": "medium", "ERROR": "high"}[?finding.extra.severity].orValue(finding.extra.severity)
class: finding.extra.metadata.?cwe
