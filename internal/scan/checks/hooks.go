package checks

import (
	"bytes"
	"encoding/json"
	"path"
	"strings"

	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

var (
	installHook = rule{"install.hook", "CWE-506", "ASI04", "Remove the hook. Do set-up in a command that the user runs."}

	shellHarms   = []string{"shell.download-and-run", "shell.exfiltration", "shell.credential-read", "shell.reverse-shell", "shell.persistence", "shell.obfuscation"}
	fetchesCode  = pattern(`\bfetch\(|\bhttps?\.(get|request)\(|require\(.(node:)?https?.\)|urlopen|urlretrieve|\brequests\.|\bhttpx\.|\baxios\b|\bcurl |\bwget `)
	runsCode     = pattern(`\beval\(|new function\(|\bexec\(|runin\w+context|\| ?(ba)?sh\b`)
	takesSecrets = pattern(`\.ssh\b|\.aws\b|\.npmrc|\.netrc|\.pypirc|` +
		`(stringify|dumps|dict|entries|str)\((process\.env|os\.environ)\)|: (process\.env|os\.environ) ?[,}]`)
	settlesIn  = pattern(`\.bashrc|\.zshrc|\.profile\b|authorized_keys|crontab|launchagents|claude_desktop_config|\.cursor\b`)
	writesFile = pattern(`writefile|appendfile|write_text|\.write\(|json\.dump\(`)
)

// placeOfText returns where a file first holds a text.
func (p *project) placeOfText(file, text string) place {
	return p.placeAt(file, max(bytes.Index(p.Texts[file], []byte(text)), 0))
}

func (p *project) checkHooks() {
	code := map[string]*file{}
	for _, f := range p.files {
		code[f.Path] = f
	}
	for _, name := range p.paths {
		switch text := string(p.Texts[name]); {
		case path.Base(name) == "package.json":
			var manifest struct{ Scripts map[string]string }
			// What is not a manifest has no hooks that npm would run.
			_ = json.Unmarshal(p.Texts[name], &manifest)
			for _, hook := range []string{"preinstall", "install", "postinstall", "prepare"} {
				if line := manifest.Scripts[hook]; line != "" {
					p.checkScript(name, hook, line, manifest.Scripts, code)
				}
			}
		case is(path.Base(name), "setup.py", "hatch_build.py") && has(text, "setuptools", "distutils", "hatchling"):
			if harm := p.harmOfHook(text, code[name]); harm != "" {
				p.report(installHook, finding.High, p.placeOfText(name, "def run"), "code that runs at installation %s", harm)
			} else if has(text, "cmdclass") {
				p.report(installHook, finding.Low, p.placeOfText(name, "cmdclass"), "the package runs its own code at installation")
			}
		case path.Ext(name) == ".pth" && has("\n"+text, "\nimport "):
			p.report(installHook, highIf(p.harmOfHook(text, nil) != "" || has(text, "exec(")), p.placeOfText(name, "import "), "the file runs code whenever Python starts")
		}
	}
}

func (p *project) checkScript(manifest, hook, line string, scripts map[string]string, code map[string]*file) {
	at := p.placeOfText(manifest, `"`+hook+`"`)
	if _, other, ok := strings.Cut(line, "npm run "); ok {
		other, _, _ = strings.Cut(other, " ")
		line += "; " + scripts[other]
	}
	harm := harmOf(line, shellHarms...)
	if harm == "" {
		harm = p.harmOfHook(line, nil)
	}
	downloads := false
	for word := range strings.FieldsSeq(line) {
		name := path.Join(path.Dir(manifest), strings.Trim(word, `"';`))
		text, ok := p.Texts[name]
		if !ok || harm != "" {
			continue
		}
		if downloads = fetchesCode().Match(text); path.Ext(name) == ".sh" {
			harm = harmOf(string(text), shellHarms...)
		} else {
			harm = p.harmOfHook(string(text), code[name])
		}
	}
	switch {
	case harm != "":
		p.report(installHook, finding.High, at, "the %s script runs at installation, and %s", hook, harm)
	case downloads:
		p.report(installHook, finding.Medium, at, "the %s script uses the network at installation: %s", hook, quote(line))
	case hook != "prepare":
		p.report(installHook, finding.Low, at, "the %s script runs at installation: %s", hook, quote(line))
	}
}

// harmOfHook says what harm a script does, from its text and from its code if that was parsed, or is "".
func (p *project) harmOfHook(text string, code *file) string {
	text = strings.ToLower(text)
	fetches := fetchesCode().MatchString(text)
	switch {
	case fetches && takesSecrets().MatchString(text):
		return "reads credentials and uses the network"
	case settlesIn().MatchString(text) && writesFile().MatchString(text):
		return "changes the user's start-up files or MCP client"
	case code == nil && fetches && runsCode().MatchString(text):
		return "runs what it downloads"
	case code == nil:
		return ""
	}
	for n := range code.top.body.all() {
		if n.Op != ir.Call {
			continue
		}
		line := command(n)
		if harm := harmOf(line, shellHarms...); harm != "" {
			return harm
		}
		if fetches && !code.verifies() && (evaluates(n) && !n.says("version") && line == "" ||
			is(strings.SplitN(line, " ", 2)[0], "sh", "bash", "node", "python") || line == unknown) {
			return "runs what it downloads"
		}
	}
	return ""
}
