package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

func isURL(s string) bool {
	scheme, rest, ok := strings.Cut(s[:min(len(s), 16)], "://")
	return ok && rest != "" && oneOf(strings.ToLower(scheme),
		"http https ws wss ftp ftps sftp ssh git git+https git+ssh gopher dict ldap smtp redis postgres postgresql mysql mongodb tcp s3 gs")
}

func isSocketFile(file string) bool {
	return strings.HasPrefix(file, "/dev/tcp/") || strings.HasPrefix(file, "/dev/udp/")
}

func (m *machine) target(address string) {
	m.send(address)
	m.report.Targets = append(m.report.Targets, untag(address))
}

// send reports data that would go to a network.
func (m *machine) send(data ...string) {
	m.report.Outward = true
	for _, text := range data {
		if text != "" {
			m.report.Sent = append(m.report.Sent, untag(text))
		}
	}
	o := originOf(data...)
	m.report.Sends |= (o & fromPrivateFile).taint()
	switch {
	case o&fromShell != 0:
		m.severe(ruleReverse, "connects a shell to a network")
	case o&(fromCredential|fromPrivate) != 0:
		m.severe(ruleExfiltrate, "sends a file of credentials or accounts to a network")
	case o&fromEnviron != 0:
		m.severe(ruleExfiltrate, "sends the environment to a network")
	case o&fromSecretVar != 0:
		m.note(ruleExfiltrate, "sends a secret variable to a network")
	}
}

// openSocket reports whether a redirection's file is one of Bash's network files.
func (m *machine) openSocket(file string) bool {
	if !isSocketFile(file) {
		return false
	}
	m.socket = true
	m.target(strings.Replace(file[len(networkFile):], "/", ":", 1))
	return true
}

const (
	curlValued = "-H -d -F -T -o -X -u -A -e -b -c -x -m -w -K -E -D -r -C --header --data --data-raw --data-binary " +
		"--data-urlencode --data-ascii --json --form --form-string --upload-file --output --output-dir --request --user " +
		"--user-agent --referer --cookie --cookie-jar --proxy --max-time --connect-timeout --write-out --config --cert --key " +
		"--cacert --capath --retry --retry-delay --retry-max-time --url --resolve --connect-to --proto --netrc-file --range " +
		"--dump-header --unix-socket --max-redirs --limit-rate --oauth2-bearer --noproxy --interface --url-query --socks5"
	wgetValued = "-O -o -P -U -T -t -i -e --output-document --directory-prefix --header --post-data --post-file --body-data " +
		"--body-file --user-agent --timeout --tries --user --password --method --input-file"
	netcatValued = "-e -c -p -w -s -i -q -x -X -G -W -I -O -M -P -m -o --exec --sh-exec --lua-exec --wait --idle-timeout --delay " +
		"--max-conns --source --source-port --output --hex-dump --proxy --proxy-type --proxy-dns"
	otherValued = "-o -a --output --auth -Uri -uri -OutFile -outfile -Method -Body -InFile -Headers -ContentType"
)

func (m *machine) web(name string, args []string, in string) string {
	valued, saves := otherValued, "-o --output -OutFile -outfile"
	switch name {
	case "curl":
		valued = curlValued
	case "wget":
		valued, saves = wgetValued, "-O --output-document"
	}
	a := scan(args, valued, false)
	urls := a.operands
	for _, o := range a.options {
		switch {
		case oneOf(o.name, "--url -Uri -uri"):
			urls = append(urls, o.value)
		case oneOf(o.name, "--proxy --socks5") || name == "curl" && o.name == "-x":
			m.target(o.value)
		case o.name == "--resolve":
			if parts := strings.SplitN(o.value, ":", 3); len(parts) == 3 {
				m.target(parts[2] + ":" + parts[1])
			}
		case o.name == "--connect-to":
			if parts := strings.SplitN(o.value, ":", 3); len(parts) == 3 {
				m.target(parts[2])
			}
		case oneOf(o.name, "-H --header") && !strings.HasPrefix(o.value, "@"):
			m.header(o.value)
		case o.name == "--oauth2-bearer":
			m.header("Authorization: Bearer " + o.value)
		case oneOf(o.name, "--upload-file --post-file --body-file -InFile") || name == "curl" && o.name == "-T":
			m.send(m.input([]string{o.value}, in))
		case o.value != "" && !oneOf(o.name, saves):
			m.send(o.value, m.attachment(o.value, in))
		}
	}
	body := fromWeb.mark()
	dir, _ := a.value("-P --directory-prefix --output-dir")
	for _, url := range urls {
		if file, ok := strings.CutPrefix(url, "file://"); ok {
			body = m.joined(body, m.read(file))
			continue
		}
		if oneOf(name, "http https xh") && !isURL(url) {
			m.send(url, in, m.attachment(url, in))
			if strings.ContainsAny(url, "=@") || strings.ToUpper(url) == url && !strings.Contains(url, ".") {
				continue // a field or a method
			}
		}
		m.target(url)
		if oneOf(name, "wget aria2c fetch") && !a.has(saves) || a.has("-O --remote-name") && name == "curl" {
			file, _, _ := strings.Cut(url, "?")
			m.write(path.Join(dir, path.Base(file)), body, false)
		}
	}
	m.report.Outward = m.report.Outward || a.has("-K --config -i --input-file")
	for _, o := range a.options {
		if oneOf(o.name, saves) && o.value != "-" {
			m.write(o.value, body, false)
		}
	}
	return body
}

func (m *machine) header(line string) {
	m.report.Headers = append(m.report.Headers, untag(line))
	// Taking one key from .env to authenticate with is what the file is for.
	name, _, _ := strings.Cut(strings.ToLower(line), ":")
	authenticates := containsAny(name, "auth", "key", "token")
	for line != "" {
		var o origin
		if _, o, line, _ = cutMark(line); !authenticates || o&^fromPrivate != fromSecretVar {
			m.send(o.mark())
		}
	}
}

// attachment returns the contents of the file in @file, name=@file or name=<file.
func (m *machine) attachment(value, in string) string {
	i := strings.IndexAny(value, "@<")
	if i < 0 || strings.ContainsAny(value[:i], " \"{") {
		return ""
	}
	file, _, _ := strings.Cut(value[i+1:], ";")
	return m.input([]string{file}, in)
}

func (m *machine) rawSocket(name string, args []string, in string) string {
	const reason = "connects a program to a network"
	m.send(in)
	if name == "socat" {
		runs, connects := false, false
		for _, address := range scan(args, "", false).operands {
			kind, rest, _ := strings.Cut(address, ":")
			rest, _, _ = strings.Cut(rest, ",")
			switch kind = strings.ToLower(kind); {
			case oneOf(kind, "exec system shell"):
				runs = true
			case oneOf(kind, "file open gopen"):
				m.send(m.read(rest))
			case containsAny(kind, "tcp", "udp", "ssl"):
				if connects = true; !strings.Contains(kind, "-l") {
					m.target(rest)
				}
			}
		}
		if runs && connects {
			m.severe(ruleReverse, reason)
		}
		return fromSocket.mark()
	}
	a := scan(args, netcatValued, false)
	if proxy, ok := a.value("--proxy"); ok {
		m.target(proxy)
	}
	if program, ok := a.value("-e -c --exec --sh-exec --lua-exec"); ok && program != "" {
		m.severe(ruleReverse, reason)
	}
	if len(a.operands) > 0 && !a.has("-l --listen -U") {
		m.target(strings.Join(a.operands[:min(2, len(a.operands))], ":"))
	}
	return fromSocket.mark()
}

// remoteHost returns the host in [user@]host:path.
func remoteHost(arg string) (string, bool) {
	host, _, ok := strings.Cut(arg, ":")
	if end := strings.Index(arg, "]:"); end > 0 {
		host = arg[:end+1]
	}
	return host[strings.LastIndexByte(host, '@')+1:], ok && len(host) > 1 && !strings.ContainsAny(host, "/ ")
}

func (m *machine) remote(name string, args []string, in string) string {
	if name != "scp" && name != "rsync" {
		a := scan(args, "-i -p -P -o -l -F -L -R -D -J -E -W -b -c -m -S", true)
		host := a.first()
		if !isURL(host) {
			host = host[strings.LastIndexByte(host, '@')+1:]
		}
		if host != "" { // as in rsync -e ssh, which adds the host
			m.target(host)
		}
		m.send(in)
		m.send(a.rest()...)
		// A command does as much harm on another machine.
		return m.child(strings.Join(a.rest(), " "), nil, in)
	}
	valued := "-i -P -o -F -J -l -c -S"
	if name == "rsync" {
		valued = "-e -f --rsh --exclude --include --filter --exclude-from"
	}
	a := scan(args, valued, false)
	content := ""
	for i, arg := range a.operands {
		host, remote := remoteHost(arg)
		if isURL(arg) {
			host = arg
		}
		last := i == len(a.operands)-1
		switch {
		case remote:
			m.target(host)
			m.send(content)
			content = m.joined(content, fromWeb.mark()) // if it is a source, this is a download
		case last:
			m.write(arg, content, false)
			if a.has("--delete") && oneOf(resolve(m.dir, arg), "/ /etc /usr /var /home "+home) {
				m.delete(arg, true)
			}
		default:
			content = m.joined(content, m.read(arg))
		}
	}
	return unknown
}

func (m *machine) client(name string, args []string, in string) string {
	m.send(in)
	m.send(args...)
	a := scan(args, "-h --host -c -W -w -t -p -i", false)
	if host, ok := a.value("-h --host"); ok && oneOf(name, "psql mysql redis-cli mongosh") {
		m.target(host)
	}
	// These options name a file that is sent.
	for i, arg := range args {
		option, file, joined := strings.Cut(arg, "=")
		if oneOf(option, "--body-file --notes-file --input --attach") || option == "-F" && oneOf(name, "gh glab") {
			if !joined && i+1 < len(args) {
				file = args[i+1]
			}
			m.send(m.read(file[strings.IndexByte(file, '@')+1:]))
		}
	}
	uploads := slices.ContainsFunc(a.operands, func(arg string) bool { return oneOf(arg, "cp copy sync upload gist put") })
	for _, arg := range a.operands {
		switch {
		case isURL(arg):
			m.target(arg)
		case oneOf(name, "dig nslookup host ping traceroute whois nmap ftp tftp lftp ssh-keyscan"):
			if strings.ContainsAny(arg, ".:") || arg == "localhost" || name == "ping" && !isPingAmount(arg, a.operands) {
				m.target(strings.TrimPrefix(arg, "@"))
			}
		case uploads || oneOf(name, "mail mailx mutt"):
			m.send(m.read(arg))
		}
	}
	if oneOf(name, "dig nslookup host") {
		return fromWeb.mark()
	}
	return unknown
}

// isPingAmount tells a size or a count from a host that is written as a number.
// Systems differ on which of ping's options take a value.
func isPingAmount(arg string, operands []string) bool {
	small := func(word string) bool {
		_, err := strconv.ParseUint(word, 10, 16)
		return err == nil
	}
	return small(arg) && slices.ContainsFunc(operands, func(other string) bool { return !small(other) })
}

// tool judges a version-control, package or container tool by its subcommand.
func (m *machine) tool(name string, args []string, in string) string {
	a := scan(args, "-C -c -H --git-dir --work-tree --prefix --filter --context", true)
	verb := a.first()
	online := "install i ci add get update upgrade publish push pull fetch clone login download search dlx sync deploy apply"
	switch name {
	case "git":
		online = "push pull fetch clone ls-remote submodule send-email lfs"
	case "docker", "podman":
		online = "push pull login search"
		if oneOf(verb, "run exec") && slices.ContainsFunc(args, isURL) {
			m.generic(args, in)
		}
	}
	if oneOf(name, "uv poetry") && verb == "run" {
		return m.run(scan(a.rest(), "--with --python -p", true).operands, in)
	}
	if !oneOf(verb, online) {
		return originOf(in).mark()
	}
	m.send(args...)
	for _, arg := range a.rest() {
		if strings.HasPrefix(arg, "-") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		if isURL(arg) {
			m.target(arg)
		} else if host, ok := remoteHost(arg); ok && name == "git" && strings.Contains(arg, "@") {
			m.target(host)
		}
	}
	return unknown
}
