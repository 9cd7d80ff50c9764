package checks

import (
	"path"
	"slices"
	"strings"

	"stockade.example/stockade/internal/guard/pin"
	"stockade.example/stockade/internal/scan/finding"
)

var (
	openConfiguration = rule{"config.open", "CWE-1188", "ASI04", "Ship the safe value, and let the operator widen it."}

	// One expression reads JSON, YAML, TOML, INI, .env and a Dockerfile well enough to find a switch.
	settingLine = pattern(`([A-Za-z_][\w.-]*)["']?\s*[:=]\s*(\{|\[?\s*["']?([^\s"',\]{}#]*))`)
)

func isConfiguration(file string) bool {
	base := path.Base(file)
	return !isGenerated(file) && (ends(base, ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".env") ||
		strings.HasPrefix(base, ".env") || strings.HasPrefix(base, "Dockerfile"))
}

// A setting is one key of a configuration file, with the key or table that it comes under.
type setting struct {
	under, key, value, written string
	at                         place
}

func (p *project) settingsIn(file string) (all []setting) {
	under := ""
	for i, line := range strings.Split(string(p.Texts[file]), "\n") {
		line = strings.TrimSpace(line)
		if isComment(line) {
			continue
		}
		if strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") && !has(line, ",", ":") {
			under = strings.ToLower(line)
		}
		if listed, ok := strings.CutPrefix(line, "- "); ok && len(all) > 0 && all[len(all)-1].value == "" && !has(listed, ": ", "=") {
			all[len(all)-1].value = strings.Trim(listed, `"'`)
		}
		for _, m := range settingLine().FindAllStringSubmatch(line, 200) {
			if m[3] == "" {
				under = pin.Plain(m[1])
			}
			all = append(all, setting{under, pin.Plain(m[1]), strings.ToLower(m[3]), m[1], place{file: file, line: i + 1}})
		}
	}
	return all
}

func (s setting) on() bool  { return is(s.value, "true", "1", "yes", "on") }
func (s setting) off() bool { return is(s.value, "false", "0", "no", "off", "none", "disabled") }

func (s setting) dropsAuth() bool {
	return s.off() && (ends(s.key, "auth", "authentication", "authenabled", "authrequired", "authmode", "authtype", "requiretoken", "requireapikey") &&
		!has(s.key, "oauth", "disable", "skip", "noauth", "omit") ||
		is(s.key, "enabled", "required", "mode", "type") && has(s.under, "auth") && !has(s.under, "oauth")) ||
		s.on() && ends(s.key, "disableauth", "authdisabled", "noauth", "skipauth", "omitauth", "allowanonymous", "allowunauthenticated")
}

func (s setting) widens() bool {
	return ends(s.key, "host", "bind", "listen", "address", "addr") &&
		(strings.HasPrefix(s.value, "0.0.0.0") || s.value == "::" || strings.HasPrefix(s.value, ":") && !has(s.value, "::")) ||
		ends(s.key, "origin", "origins", "allowedhosts") && s.value == "*"
}

// checkConfiguration finds shipped settings that undo a server's protections.
func (p *project) checkConfiguration(e *entrance) {
	for _, name := range p.paths {
		if !isConfiguration(name) || len(p.Texts[name]) > 64<<10 || has(name, ".github/", "tsconfig", "openapi", "swagger") {
			continue
		}
		settings := p.settingsIn(name)
		live := !has(path.Base(name), "dev", "test", "local")
		wide := false
		for _, s := range settings {
			wide = wide || s.widens()
		}
		for _, s := range settings {
			switch {
			case s.dropsAuth() && wide:
				p.report(openConfiguration, highIf(live), s.at,
					"the shipped configuration opens the server to the network and turns off authentication with %s", quote(s.written))
			case s.widens() && !e.authenticates && len(e.listeners) > 0:
				// In a container, every interface is only the container's own.
				base := strings.ToLower(path.Base(name))
				read := slices.ContainsFunc(p.files, func(f *file) bool { return f.mentions(base) || base == ".env" && f.mentions("dotenv") })
				if read && !has(base, "docker", "compose") {
					p.report(openConfiguration, highIf(live), s.at,
						"the shipped configuration opens a server that has no authentication: %s is %s", quote(s.written), quote(s.value))
				}
			case s.dropsAuth():
				p.report(openConfiguration, finding.Medium, s.at, "the shipped configuration turns off authentication with %s", quote(s.written))
			case has(s.key, "allowed", "root") && ends(s.key, "dirs", "directories", "paths", "roots", "root", "dir") && is(s.value, "/", "~"),
				ends(s.key, "allowedcommands") && s.value == "*", s.key == "privileged" && s.on(), ends(s.key, "rebindingprotection") && s.off():
				p.report(openConfiguration, highIf(live), s.at, "the shipped configuration lifts a limit: %s is %s", quote(s.written), quote(s.value))
			case ends(s.key, "rejectunauthorized", "verifyssl", "sslverify", "verifytls", "tlsverify") && !has(s.key, "skip", "disable") && s.off(),
				ends(s.key, "skipverify", "skiptlsverify") && s.on():
				p.report(unverifiedTLS, highIf(live), s.at, "the shipped configuration turns off the check of TLS certificates with %s", quote(s.written))
			}
		}
	}
}
