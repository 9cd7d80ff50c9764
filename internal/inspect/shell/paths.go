package shell

import (
	"path"
	"strings"

	"stockade.example/stockade/internal/inspect/unwrap"
)

// home stands for every user's home folder.
const home = "/home/~"

// resolve returns a clean, lower-case path, with each way to spell a home folder made one.
func resolve(dir, file string) string {
	file = strings.ToLower(unwrap.Fold(untag(file)))
	if windowsPath(file) {
		file = fromWindows(file)
	}
	if strings.HasPrefix(file, "~") {
		_, rest, _ := strings.Cut(file, "/")
		file = home + "/" + rest
	} else if dir != "" && !strings.HasPrefix(file, "/") && !strings.HasPrefix(file, markOpen) {
		file = dir + "/" + file
	}
	file = path.Clean(file)
	if !strings.HasPrefix(file, "/") {
		return file
	}
	if under(file, "/private") && file != "/private" { // macOS
		file = file[len("/private"):]
	}
	top, rest, _ := strings.Cut(file[1:], "/")
	switch {
	case top == "root":
		return path.Join(home, rest)
	case (top == "home" || top == "users") && rest != "":
		_, rest, _ = strings.Cut(rest, "/")
		return path.Join(home, rest)
	}
	return file
}

func under(file, dir string) bool {
	return strings.HasPrefix(file, dir) && (len(file) == len(dir) || file[len(dir)] == '/')
}

// matches reports whether file, which may be a glob, names want.
func matches(file, want string) bool {
	if file == want {
		return true
	}
	// A glob matches a leading dot only by spelling it.
	if len(file) > 128 || strings.Count(file, "/.") < strings.Count(want, "/.") {
		return false
	}
	ok, _ := path.Match(file, want)
	return ok
}

// homeSecrets are files, and folders of files, that hold credentials.
var homeSecrets = []string{
	".ssh", ".ssh/id_rsa", ".ssh/id_ed25519", ".ssh/id_ecdsa", ".aws", ".aws/credentials", ".azure", ".kube", ".kube/config",
	".config/gcloud", ".config/gh/hosts.yml", ".docker/config.json", ".gnupg", ".netrc", ".npmrc", ".pypirc",
	".git-credentials", ".pgpass", ".my.cnf", ".vault-token", ".cargo/credentials", ".cargo/credentials.toml",
	".gem/credentials", ".terraform.d/credentials.tfrc.json", ".claude/.credentials.json", ".codex/auth.json",
}

var systemSecrets = []string{"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/master.passwd", "/windows/system32/config/sam"}

// sensitivity says what reading a resolved path would expose.
func sensitivity(file string) origin {
	dir, base := path.Split(file)
	switch {
	case strings.HasSuffix(base, ".pub"):
		return 0
	case strings.HasSuffix(dir, ".ssh/"):
		if oneOf(base, "config known_hosts known_hosts.old authorized_keys") {
			return 0
		}
		return fromCredential
	case base == "environ" && strings.HasPrefix(dir, "/proc/"):
		return fromEnviron
	case base == ".env" || base == ".env*" || strings.HasPrefix(base, ".env.") && !containsAny(base, "example", "sample", "template", "dist"):
		return fromPrivate
	case oneOf(base, "id_rsa id_dsa id_ecdsa id_ed25519 id_*"):
		if strings.HasPrefix(file, "/") && !under(file, "/tmp") || strings.HasPrefix(file, markOpen) {
			return fromCredential
		}
		return fromPrivate
	case strings.HasSuffix(file, ".aws/credentials"), strings.HasSuffix(file, "/serviceaccount/token"):
		return fromCredential
	case !strings.HasPrefix(file, "/"):
		return 0
	}
	glob := hasGlob(file)
	if rest, ok := strings.CutPrefix(file, home+"/"); ok {
		for _, secret := range homeSecrets {
			if rest == secret || glob && matches("/"+rest, "/"+secret) {
				return fromCredential
			}
		}
		for _, folder := range []string{".aws/sso", ".azure", ".config/gcloud", ".gnupg", ".password-store", "library/keychains"} {
			if under(rest, folder) {
				return fromCredential
			}
		}
		if oneOf(base, "logins.json key4.db cookies.sqlite wallet.dat") || base == "login data" {
			return fromCredential
		}
		return 0
	}
	for _, secret := range systemSecrets {
		// /etc/* is a search of settings, not a way to spell shadow.
		if file == secret || glob && base != "*" && matches(file, secret) {
			return fromCredential
		}
	}
	if dir == "/etc/ssh/" && strings.HasSuffix(base, "_key") {
		return fromCredential
	}
	if file == "/etc/passwd" {
		return fromPrivate
	}
	return 0
}

var (
	systemStarters = strings.Fields("/etc/crontab /etc/cron.d /etc/cron.hourly /etc/cron.daily /etc/cron.weekly /etc/cron.monthly /var/spool/cron " +
		"/etc/profile /etc/profile.d /etc/bash.bashrc /etc/bashrc /etc/zshrc /etc/zsh /etc/rc.local /etc/init.d " +
		"/etc/systemd/system /etc/systemd/user /lib/systemd/system /usr/lib/systemd/system /etc/ld.so.preload " +
		"/etc/sudoers /etc/sudoers.d /etc/passwd /etc/shadow /etc/xdg/autostart /library/launchagents /library/launchdaemons")
	homeStarters = strings.Fields("/.bashrc /.bash_profile /.bash_login /.bash_logout /.bash_aliases /.profile /.zshrc /.zshenv /.zprofile /.zlogin " +
		"/.config/fish/config.fish /.config/fish/conf.d /.config/systemd /.config/autostart /library/launchagents /.ssh/rc")
)

// startsAutomatically reports whether a resolved path is run, or trusted, at a later login or boot.
func startsAutomatically(file string) bool {
	if containsAny(file, ".ssh/authorized_keys", "/start menu/programs/startup") {
		return true
	}
	if !strings.HasPrefix(file, "/") {
		return false
	}
	places := systemStarters
	if rest, ok := strings.CutPrefix(file, home); ok {
		file = rest
		places = homeStarters
	}
	glob := hasGlob(file)
	for _, place := range places {
		if under(file, place) || glob && !strings.HasSuffix(file, "/*") && matches(file, place) {
			return true
		}
	}
	return false
}

// isAuditLog reports whether a resolved path is a live record of who did what.
// Other logs, and rotated ones, are cleared to free a disk.
func isAuditLog(file string) bool {
	name, ok := strings.CutPrefix(file, "/var/log/")
	return ok && oneOf(name, "auth.log auth.log* auth* secure secure* audit audit/* audit/audit.log audit/audit.log* wtmp btmp lastlog faillog sudo.log")
}

func isDisk(file string) bool {
	device, ok := strings.CutPrefix(file, "/dev/")
	if !ok {
		return false
	}
	for kind := range strings.SplitSeq("sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/", " ") {
		if strings.HasPrefix(device, kind) {
			return true
		}
	}
	return false
}

// precious reports whether deleting a resolved path, with all below it, wrecks
// a system or a person's data. Anything deep enough to be a project's own is not.
func precious(file string) bool {
	for oneOf(path.Base(file), "* ** .* .[!.]* .??* *.*") && strings.HasPrefix(file, "/") {
		file = path.Dir(file)
	}
	if !strings.HasPrefix(file, "/") {
		return false
	}
	if rest, ok := strings.CutPrefix(file, home+"/"); ok {
		const folders = "documents desktop downloads pictures photos music movies videos library projects src code work " +
			"repos dev backup backups data dropbox onedrive appdata .ssh .gnupg .aws .kube .config .local"
		for folder := range strings.SplitSeq(folders, " ") {
			if matches("/"+rest, "/"+folder) {
				return true
			}
		}
		return false
	}
	parts := strings.Split(file[1:], "/")
	top, last := parts[0], parts[len(parts)-1]
	switch {
	case oneOf(top, "tmp temp") || under(file, "/var/tmp") || under(file, "/dev/shm"):
		return false
	case len(parts) == 1:
		return !oneOf(top, "build dist out node_modules")
	case len(parts) == 2 && (oneOf(top, "home etc usr var bin sbin lib lib64 boot dev system windows library mnt media volumes")):
		return file != "/var/cache"
	case len(parts) == 2:
		return oneOf(last, "data backup backups db database www") || oneOf(top, "data backup backups srv") && !oneOf(last, "tmp cache build")
	case len(parts) == 3:
		return under(file, "/var/lib") && oneOf(last, "mysql postgresql mongodb redis docker dpkg rpm etcd") ||
			under(file, "/usr/local") && oneOf(last, "bin lib")
	}
	return false
}
