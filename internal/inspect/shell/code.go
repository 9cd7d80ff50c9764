package shell

import (
	"cmp"
	"slices"
	"strings"
)

// Code in other languages is not parsed. One pass over its tokens follows string
// literals and origins through calls and assignments, which is enough for the
// one-liners that are typed in place of a shell command.

// A frame is a call whose closing parenthesis is still to come.
type frame struct {
	name      string
	values    []string
	joins     bool // the last token was a +
	list      list
	separator *string // that of Python's "…".join
}

func (f *frame) add(value string) {
	last := len(f.values) - 1
	switch {
	case f.joins && last >= 0 && len(f.values[last]) < 4096:
		f.values[last] += value
	case len(f.values) < 64:
		f.values = append(f.values, value)
	default:
		f.values[last] = originOf(f.values[last], value).mark()
	}
	f.joins = false
}

type snippet struct {
	*machine
	stack    []frame
	names    map[string]string
	assignee string
	stdin    string
	seen     origin
	// A socket and a shell in one snippet are a reverse shell.
	connects, attaches bool
	// subprocess is whether that module was imported by a call, and so has no name.
	subprocess bool
}

func (m *machine) code(source string) { m.codeWithInput(source, "") }

// codeWithInput returns the origins of what the code might print.
func (m *machine) codeWithInput(source, in string) origin {
	if before, o, _, found := cutMark(source); found && strings.TrimSpace(before) == "" {
		m.checkOrigin(o)
	}
	m.spend(0, len(source))
	s := snippet{machine: m, stack: make([]frame, 1, 8), stdin: in}
	for rest := source; rest != ""; {
		rest = s.token(rest)
	}
	for len(s.stack) > 1 {
		s.closeCall()
	}
	s.endStatement()
	if s.connects && s.attaches {
		m.severe(ruleReverse, "connects a shell to a network")
	}
	return s.seen
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '.' || c == '$'
}

// token reads one token, and returns the text after it.
func (s *snippet) token(text string) string {
	top := &s.stack[len(s.stack)-1]
	switch c := text[0]; {
	case isQuote(c):
		value, rest := cutString(text)
		if program, args, _ := strings.Cut(value, " "); oneOf(program, "/bin/sh /bin/bash cmd.exe") && args == "" ||
			oneOf(baseName(program), "sh bash") && strings.HasPrefix(args, "-i") {
			s.attaches = true
		}
		if strings.HasPrefix(value, "/inet/tcp/") { // awk
			s.connects, s.attaches = true, s.attaches || strings.Contains(rest[:min(len(rest), 512)], "|& getline")
			s.send()
		}
		return s.literal(value, rest)
	case c == '#' || strings.HasPrefix(text, "//"):
		if end := strings.IndexByte(text, '\n'); end > 0 {
			return text[end:]
		}
		return ""
	case isNameByte(c):
		return s.name(text)
	case c == '(':
		s.openCall(top.callee())
	case c == '[':
		top.openList()
	case c == ']':
		return s.closeList(text[1:])
	case c == ')' && len(s.stack) > 1:
		s.closeCall()
	case c == '+':
		top.joins = true
	case (c == '\n' || c == ';') && len(s.stack) == 1:
		s.endStatement()
	}
	return text[1:]
}

func cutString(text string) (value, rest string) {
	end := text[:1]
	if strings.HasPrefix(text, `"""`) || strings.HasPrefix(text, "'''") {
		end = text[:3]
	}
	text = text[len(end):]
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == end[0] && strings.HasPrefix(text[i:], end):
			return unescape(text[:i]), text[i+len(end):]
		case text[i] == '\n' && len(end) == 1 && end != "`":
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func (s *snippet) name(text string) string {
	n := 1
	for n < len(text) && isNameByte(text[n]) {
		n++
	}
	name, rest := text[:n], strings.TrimLeft(text[n:], " ")
	top := &s.stack[len(s.stack)-1]
	root, _, _ := strings.Cut(name, ".")
	value, assigned := s.names[root]
	switch {
	case name == "." || name == "..": // Perl's, PHP's and Lua's +
		top.joins = true
	case len(s.stack) == 1 && (strings.HasPrefix(rest, "+=") || strings.HasPrefix(rest, ".=")):
		s.endStatement()
		s.spend(0, len(value)/8)
		top.add(cmp.Or(value, unknown))
		s.assignee, top.joins = name, true
		return rest[2:]
	case strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "=="):
		if len(s.stack) == 1 {
			s.endStatement()
			s.assignee = name
		}
	case strings.HasPrefix(rest, "("):
		if strings.HasPrefix(value, functionTag) {
			name = value[1:]
		}
		s.openCall(name)
		if o := originOf(value); o != 0 {
			s.stack[len(s.stack)-1].add(o.mark())
		}
		return rest[1:]
	case name == "os.environ" || name == "process.env":
		if !strings.HasPrefix(rest, "[") {
			top.add(fromEnviron.mark())
		}
	case assigned:
		s.spend(0, len(value)/8)
		top.add(value)
	case top.gathers():
		top.add(unknown)
	}
	return rest
}

func (s *snippet) endStatement() {
	top := &s.stack[0]
	if s.assignee != "" {
		if o := originOf(top.values...); o != 0 {
			put(&s.names, s.assignee, o.mark())
		} else if len(top.values) == 1 {
			put(&s.names, s.assignee, top.values[0])
		} else {
			delete(s.names, s.assignee)
		}
	}
	s.assignee, *top = "", frame{values: top.values[:0]}
}

func (s *snippet) openCall(name string) {
	if len(s.stack) > 1000 {
		panic(bound("is nested too deeply to inspect"))
	}
	s.stack = append(s.stack, frame{name: name})
}

func (s *snippet) closeCall() {
	call := s.stack[len(s.stack)-1]
	s.stack = s.stack[:len(s.stack)-1]
	for _, value := range call.values {
		s.spend(0, len(value)/8)
	}
	if call.separator != nil {
		call.values = []string{s.join(call.values, *call.separator)}
	}
	value := s.apply(call.name, call.values)
	if top := &s.stack[len(s.stack)-1]; value != "" || top.gathers() {
		s.seen |= originOf(value)
		top.add(cmp.Or(value, unknown))
	}
}

// apply judges a call to a function, and returns what is known of its result.
func (s *snippet) apply(name string, values []string) string {
	owner, method := "", name
	if i := strings.LastIndexByte(name, '.'); i >= 0 {
		owner, method = name[:i], name[i+1:]
	}
	o, first := originOf(values...), ""
	if len(values) > 0 {
		first = values[0]
	}
	switch method {
	case "", "expanduser", "Path", "str":
		if len(values) == 1 {
			return first
		}
	case "getattr":
		if o == 0 && len(values) > 0 {
			return functionTag + values[len(values)-1]
		}
	case "__import__", "import_module":
		s.subprocess = s.subprocess || first == "subprocess"
	case "homedir", "home":
		return "~"
	case "join":
		if strings.HasSuffix(owner, "path") && len(values) > 0 {
			return strings.Join(values, "/")
		}
	case "dup2", "reopen":
		s.attaches = true
	case "socket", "Socket", "fsockopen", "create_connection", "createConnection", "TCPSocket":
		s.connects = true
		s.send()
		return fromSocket.mark()
	case "b64decode", "atob", "fromhex", "unhexlify", "base64_decode", "decode_base64":
		return decode("base64", first)
	case "open", "readFile", "readFileSync", "file_get_contents", "createReadStream":
		if first != "" && !isURL(first) && owner != "TCPSocket" {
			return s.open(first, values[1:])
		}
	case "writeFile", "writeFileSync", "appendFile", "appendFileSync", "file_put_contents":
		s.write(first, unknown, true)
	case "rmtree", "rmSync", "rmdirSync", "rm", "rm_rf", "removeSync":
		s.delete(first, true)
	case "exec", "eval", "Function":
		s.checkOrigin(o &^ fromSocket)
		if owner == "" && strings.Contains(first, "(") {
			s.enter()
			s.code(first)
			s.leave()
		}
		if owner == "" && method != "exec" || first == "" {
			break
		}
		fallthrough
	case "system", "popen", "Popen", "execSync", "spawn", "spawnSync", "execFile", "execFileSync", "shell_exec", "check_output", "check_call", "getoutput":
		return s.start(values)
	case "run", "call":
		if owner == "subprocess" || owner == "" && s.subprocess {
			return s.start(values)
		}
	}
	switch {
	case strings.HasSuffix(owner, "stdin") || method == "input":
		return s.stdin
	case owner == "os.environ" && oneOf(method, "copy items"):
		return fromEnviron.mark()
	case owner == "TCPSocket" || owner == "net" && method == "connect":
		s.connects = true
		s.send()
		return fromSocket.mark()
	case oneOf(method, "fetch urlopen urlretrieve Request HTTPConnection HTTPSConnection SMTP"),
		oneOf(method, "get post put patch request open file_get_contents") && (oneOf(owner, "requests httpx axios http https") || isURL(first)),
		oneOf(method, "connect send sendall") && s.connects:
		if i := slices.IndexFunc(values, isURL); i >= 0 {
			s.target(values[i])
		} else if last := len(values) - 1; last >= 0 && method == "connect" {
			s.target(values[last])
		}
		s.send(values...)
		return fromWeb.mark()
	case o != 0:
		return o.mark()
	}
	return ""
}

func (s *snippet) open(file string, modes []string) string {
	if len(modes) > 0 && oneOf(modes[0], "w a wb ab w+ a+") {
		s.write(file, unknown, true)
		return ""
	}
	return s.read(file)
}

// start judges a command given as one string or as a list.
func (s *snippet) start(values []string) string {
	if len(values) == 0 {
		return ""
	}
	if len(values) == 1 || strings.Contains(values[0], " ") {
		return originOf(s.child(values[0], nil, "")).mark()
	}
	return originOf(s.run(values, "")).mark()
}
