package shell

import (
	"path"
	"slices"
	"strings"
)

// ClimbsToSecret reports whether a path uses .. to leave the folder where it
// starts, and ends at a user's credentials or at a file that the system trusts.
// A project's own .env or .npmrc is often a few folders up, and does not count.
func ClimbsToSecret(file string) bool {
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	if !slices.Contains(strings.Split(file, "/"), "..") {
		return false
	}
	if strings.HasPrefix(file, "/") || strings.HasPrefix(file, "~") || windowsPath(file) {
		return isGuarded(NormalPath(file))
	}
	rest, climbs := strings.CutPrefix(path.Clean(file), "../")
	for strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
	}
	// How far up it gets is not known: to the root, or to a home folder.
	inHome := rest != ".npmrc" && sensitivity(home+"/"+rest) == fromCredential && strings.HasPrefix(rest, ".")
	return climbs && (inHome || isGuarded(NormalPath("/"+rest)))
}

func isGuarded(file string) bool {
	base := path.Base(file)
	if strings.HasPrefix(base, ".env") || strings.HasPrefix(base, "id_") && !strings.Contains(file, "/.ssh/") {
		return false
	}
	return sensitivity(file) != 0 || startsAutomatically(file) || under(file, "/run/secrets") || under(file, "/var/run/secrets")
}
