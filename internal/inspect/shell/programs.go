package shell

import (
	"strings"
	"sync"
)

// A role says how a program is judged.
type role uint8

const (
	other       role = iota // unknown: it may read its operands
	inert                   // names files without showing their contents
	builtin                 // changes the shell's state
	wrapper                 // runs the rest of its arguments
	launcher                // runs commands in a way of its own
	posixShell              // runs a script
	interpreter             // runs code in another language
	printer                 // prints text that we can work out
	filter                  // prints its input or its files, changed or not
	copier                  // writes the files that it names
	destroyer               // can delete or overwrite
	scheduler               // arranges for something to run later
	webClient
	socketClient
	remoteClient // ssh and its kin
	otherClient  // always uses a network
	tool         // uses a network for some subcommands
	windows
)

var programs = sync.OnceValue(func() map[string]role {
	table := map[string]role{}
	for r, names := range map[role]string{
		inert: "ls ll stat test [ mkdir touch file du df wc ssh-add ssh-keygen ssh-agent realpath readlink dirname " +
			"basename true false : sleep exit return mkfifo rmdir md5sum sha1sum sha256sum shasum tree whoami id",
		builtin: "cd pushd alias hash read set unset shift eval source . trap printenv export declare typeset local readonly",
		wrapper: "sudo doas pkexec env nohup timeout busybox toybox nice ionice stdbuf setsid command builtin exec " +
			"time chroot taskset chrt unshare nsenter strace ltrace caffeinate unbuffer fakeroot torsocks proxychains wsl",
		launcher:    "xargs find su runuser script flock watch",
		posixShell:  "sh bash zsh dash ksh ash mksh fish csh tcsh",
		interpreter: "python pypy py node nodejs perl ruby php lua deno bun osascript",
		printer:     "echo printf which pwd",
		filter: "cat tac rev tr base64 base32 xxd head tail less more nl od hexdump strings sort uniq cut grep egrep " +
			"fgrep rg ag sed awk gawk jq yq gzip gunzip zcat bzip2 xz tar zip 7z openssl diff paste bat",
		copier:       "cp mv install ln tee dd",
		destroyer:    "rm unlink shred truncate chmod chown chgrp mkfs mke2fs mkswap wipefs blkdiscard sgdisk diskutil",
		scheduler:    "crontab at systemctl systemd-run launchctl",
		webClient:    "curl wget http https xh aria2c fetch lynx iwr irm invoke-webrequest invoke-restmethod",
		socketClient: "nc ncat netcat socat telnet",
		remoteClient: "ssh scp sftp rsync mosh ssh-copy-id",
		otherClient: "dig nslookup host ping traceroute whois nmap ftp tftp lftp mail mailx sendmail mutt gh glab aws " +
			"gcloud gsutil az kubectl helm rclone twine npx uvx psql mysql redis-cli mongosh grpcurl websocat ssh-keyscan",
		tool: "git npm pnpm yarn pip uv poetry cargo go gem docker podman apt apt-get dnf yum apk brew composer mvn terraform",
		windows: "powershell pwsh cmd iex invoke-expression remove-item ri del erase rd format format-volume clear-disk " +
			"vssadmin schtasks reg certutil mshta get-content gc type",
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = r
		}
	}
	return table
})

// arguments is a command's argument list, sorted into options and operands.
type arguments struct {
	options  []option
	operands []string
}

type option struct{ name, value string }

// scan sorts args. The options in valued take a value. With leading set, the
// first operand ends the options.
func scan(args []string, valued string, leading bool) (a arguments) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch {
		case arg == "--":
			a.operands = append(a.operands, args[i+1:]...)
			return a
		case len(arg) < 2 || arg[0] != '-':
			if leading {
				a.operands = args[i:]
				return a
			}
			a.operands = append(a.operands, arg)
		case arg[1] == '-' || oneOf(arg, valued):
			name, value, attached := strings.Cut(arg, "=")
			if !attached && oneOf(name, valued) {
				value = next()
			}
			a.options = append(a.options, option{name, value})
		default:
			for j := 1; j < len(arg); j++ {
				o := option{name: "-" + arg[j:j+1]}
				if oneOf(o.name, valued) {
					if o.value, j = arg[j+1:], len(arg); o.value == "" {
						o.value = next()
					}
				} else if j > 32 && a.has(o.name) {
					continue
				}
				a.options = append(a.options, o)
			}
		}
	}
	return a
}

// abbreviates reports whether arg is the start of a long option.
func abbreviates(arg, long string) bool {
	return strings.Trim(arg, "-") != "" && strings.HasPrefix(long, arg)
}

// value returns the value of the first option with one of these names.
func (a arguments) value(names string) (string, bool) {
	for _, o := range a.options {
		if oneOf(o.name, names) {
			return o.value, true
		}
	}
	return "", false
}

func (a arguments) has(names string) bool {
	_, ok := a.value(names)
	return ok
}

func (a arguments) first() string {
	if len(a.operands) == 0 {
		return ""
	}
	return a.operands[0]
}

func (a arguments) rest() []string { return a.operands[min(1, len(a.operands)):] }
