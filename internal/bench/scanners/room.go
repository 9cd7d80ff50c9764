package scanners

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// inherited is all that a scanner gets of our environment: enough to find its
// interpreter and libraries, and no credentials.
const inherited = `PATH LANG LC_ALL TZ LD_LIBRARY_PATH VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYTHONPATH PYTHONUSERBASE
	NODE_PATH JAVA_HOME GOROOT GEM_HOME GEM_PATH SYSTEMROOT PATHEXT COMSPEC`

// inheritedOnline is for scanners that may use the network.
const inheritedOnline = `HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS`

// A room is the folder in which a scanner runs once. Nothing in it tells of the label.
type room string

func (r room) path(name string) string { return filepath.Join(string(r), name) }

func newRoom() (room, error) {
	dir, err := os.MkdirTemp("", "stockade-")
	if err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	r := room(dir)
	for _, name := range []string{"home", "tmp", "out"} {
		err = errors.Join(err, os.Mkdir(r.path(name), 0o700))
	}
	return r, err
}

func (r room) environ(online bool) (env []string) {
	// Python would look for "pip install --user" packages in the empty home.
	if home, err := os.UserHomeDir(); err == nil {
		env = append(env, "PYTHONUSERBASE="+filepath.Join(home, ".local"))
	}
	names := inherited
	if online {
		names += " " + inheritedOnline
	}
	for name := range strings.FieldsSeq(names) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		env = append(env, name+"="+r.path("home"))
	}
	for _, name := range []string{"TMPDIR", "TEMP", "TMP"} {
		env = append(env, name+"="+r.path("tmp"))
	}
	return append(env, "NO_COLOR=1")
}
