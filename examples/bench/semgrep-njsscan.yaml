# Semgrep with njsscan's rules, which cover only Node, through SARIF.
# Set SEMGREP_RULES to the folder njsscan/rules/semantic_grep of the njsscan package.
name: semgrep-njsscan
command: [semgrep, scan, --config, "{env:SEMGREP_RULES}", --metrics=off, --disable-version-check, --no-git-ignore, --jobs, 1, --sarif, "{dir}"]
version_command: [semgrep, --disable-version-check, --version]
languages: [javascript, typescript]
together: true
