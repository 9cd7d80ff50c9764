package checks

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/inspect/shell"
	"stockade.example/stockade/internal/scan/finding"
	"stockade.example/stockade/internal/scan/ir"
)

var (
	fetchedCode    = rule{"code.fetched", "CWE-494", "ASI04", "Ship the code in the package, or check it against a fixed hash before it runs."}
	unpinnedCode   = rule{"code.unpinned", "CWE-829", "ASI04", "Name an exact version or commit."}
	installsNewest = pattern(`\b(npx|bunx|uvx|pnpm dlx|pipx run|go run|go install|pip3? install|npm (?:install|i))((?: +-[-\w]+)*) +([@\w][^\s;&|]*)`)
	pinned         = pattern(`(==|.@v?)(\d|[0-9a-f]{12}|\x00)|#[0-9a-f]{12}`)
)

func evaluates(call *node) bool {
	switch call.name() {
	case "eval", "Function", "compile", "exec":
		return call.kid(0).Op == ir.Name && (call.name() != "compile" || call.in(ir.Python)) && call.target() == nil
	case "runInThisContext", "runInNewContext", "runInContext", "Script", "_compile", "import":
		return true
	case "loads":
		return has(call.path(), "pickle", "marshal", "dill")
	}
	return false
}

// command returns the command line that a call starts, as far as it is spelt out, or "".
func command(call *node) string {
	if !is(call.key(), "exec", "execsync", "execasync", "execfile", "execfilesync", "spawn", "spawnsync", "execa", "run", "call", "checkcall", "checkoutput",
		"popen", "system", "command", "commandcontext", "createsubprocessexec", "createsubprocessshell", "stdioclienttransport", "stdioserverparameters") {
		return ""
	}
	// Regular expressions and databases have an exec too.
	from := call.receiver()
	if call.name() == "exec" && from.exists() && !from.derives(func(n *node) bool { return n.Op == ir.Import && has(n.Text, "child_process", "shelljs") }) {
		return ""
	}
	parts := call.args()
	if program := call.option("command"); program.exists() {
		parts = []*node{program, call.option("args")}
	} else if !has(call.path(), "child_process", "subprocess", "os.", "os/exec", "exec", "spawn") {
		return ""
	} else if call.key() == "commandcontext" && len(parts) > 0 {
		parts = parts[1:]
	}
	var line []string
	for _, part := range parts {
		if list := part.value(); list.Op == ir.List {
			for _, item := range list.from(0) {
				line = append(line, item.text())
			}
		} else if list.Op != ir.Record && list.Op != ir.Lambda {
			line = append(line, part.text())
		}
	}
	if i := slices.Index(line, "-c"); i > 0 && ends(line[i-1], "sh") {
		line = line[i+1:]
	}
	return strings.Join(line, " ")
}

// harmOf returns what the guard's reader of commands holds against a command line, or "".
func harmOf(line string, rules ...string) string {
	var work shell.Allowance
	for _, f := range work.Command(strings.ReplaceAll(line, unknown, "x")).Findings {
		if is(f.Rule, rules...) && f.Severe {
			return f.Reason
		}
	}
	return ""
}

// verifies reports whether a file checks a hash or a signature.
func (f *file) verifies() bool {
	return f.mentions("sha256", "sha512", "sha384", "ed25519", "verify_signature", "verifysignature")
}

// writesDownload returns the call in a function that saves something fetched, or nil.
func writesDownload(f *function) *node {
	for n := range f.body.all() {
		if n.Op == ir.Call && (n.key() == "urlretrieve" || is(n.key(), "write", "writefile", "writefilesync", "writebytes", "writetext", "copy", "copyfileobj") &&
			slices.ContainsFunc(n.args(), func(a *node) bool { return a.derives(sendsRequest) })) {
			return n
		}
	}
	return nil
}

func (p *project) checkFetchedCode() {
	saved := map[*function]*node{}
	for _, call := range p.calls {
		line := command(call)
		loads := is(call.key(), "specfromfilelocation", "runpath", "import", "require") || call.path() == "plugin.Open"
		if line == "" && !loads && !evaluates(call) {
			continue
		}
		if _, ok := saved[call.fn]; !ok {
			saved[call.fn] = writesDownload(call.fn)
		}
		program := call.arg(0)
		if program.Op == ir.List {
			program = program.kid(0)
		}
		interpreter := is(program.text(), "sh", "bash", "/bin/sh", "/bin/bash", "node", "python", "python3") || is(program.name(), "executable", "execPath")
		runsText := evaluates(call) || interpreter || line == unknown
		switch write := saved[call.fn]; {
		case call.fn.file.verifies():
		case runsText && slices.ContainsFunc(call.from(1), func(a *node) bool { return a.derives(sendsRequest) && (a.Node == call.arg(0).Node || interpreter) }),
			loads && strings.HasPrefix(program.text(), "http"):
			p.report(fetchedCode, finding.High, call.place(), "code is fetched from the network and run, with no check of what it is")
		case write != nil && write.Line <= call.Line && (interpreter || loads || program.Op == ir.Name && (write.says(program.key()) || call.fn.body.says("chmod"))):
			p.report(fetchedCode, finding.High, call.place(), "a file is downloaded and run, with no check of what it is")
		case has(line, "curl", "wget", "iwr") && harmOf(line, "shell.download-and-run") != "":
			p.report(fetchedCode, finding.High, call.place(), "a command downloads a script and runs it: %s", quote(line))
		}
		if m := installsNewest().FindStringSubmatch(line); m != nil && !pinned().MatchString(m[3]) && !has(m[2], "-r", "-e", "--no") {
			// Without these signs, a copy that is installed already is used.
			newest := has(m[3], "@latest", "git+", "://", "@main", "@master") || has(m[2], "--upgrade", "-U")
			building := has("/"+call.fn.file.Path, "/scripts/", "/gen/", "/build.")
			p.report(unpinnedCode, highIf(newest && !building), call.place(), "%s is fetched and run at whatever version is newest", quote(m[3]))
		}
	}
}
