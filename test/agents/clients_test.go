package agents

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/cgi"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// Each client must get through with plain text, and be stopped with a secret, which shows that it used the proxy.
func TestClients(t *testing.T) {
	t.Parallel()
	const python, node, newNode = "python3 $TESTDATA/post.py ", "node $TESTDATA/post.mjs ", "node --use-env-proxy --eval ''"
	for name, c := range map[string]struct{ needs, host, post string }{
		"curl":          {"curl --version", "127.0.0.1", `curl -sS --http1.1 "$1" -d "$2"`},
		"curl, HTTP 2":  {"curl --version | grep HTTP2", "127.0.0.1", `curl -sS -w 'v%{http_version}' "$1" -d "$2" | tee out; grep -q v2$ out`},
		"Python urllib": {"python3 -c 'import ssl'", "127.0.0.1", python + `urllib "$@"`},
		"requests":      {"python3 -c 'import requests'", "127.0.0.1", python + `requests "$@"`},
		"httpx":         {"python3 -c 'import httpx'", "127.0.0.1", python + `httpx "$@"`},
		"Node fetch":    {newNode, "127.0.0.1", node + `fetch "$@"`},
		"Node https":    {newNode, "127.0.0.1", node + `https "$@"`},
		"Go":            {"true", "site.test", `$SELF post "$@"`}, // Go never proxies loopback
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "")
			s.needs(c.needs)
			out := s.run(fmt.Sprintf("post() { %s; }; post %s/echo hello; post %[2]s/echo $LEAKED", c.post, s.url(c.host)))
			contains(t, out, "got ", "hello", `"blocked":true`, "secret.github")
			if got := s.arrived.String(); strings.Count(got, "\n") != 1 || strings.Contains(got, leaked) || strings.Contains(got, "Proxy-") {
				t.Errorf("the site got:\n%s", got)
			}
		})
	}
}

func TestGitPushesFiftyMegabytesAndClonesThem(t *testing.T) {
	s := newSite(t, "")
	git, remote := testkit.Program(t, "git"), t.TempDir()
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Root: "/git", Env: []string{"GIT_PROJECT_ROOT=" + remote, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=dev"}}
	s.HandleFunc("/git/", func(w http.ResponseWriter, r *http.Request) {
		r.TransferEncoding = nil // Go's CGI refuses a body of unknown length, which git's backend can read
		backend.ServeHTTP(w, r)
	})
	noise := make([]byte, 50<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	s.write("noise.bin", string(noise))
	s.run(`git config --global user.name Dev; git config --global user.email dev@site.test; git config --global core.compression 0
		git init -q --bare -b main ` + remote + `/r.git; git -C ` + remote + `/r.git config core.compression 0
		git init -q -b main; git add .; git commit -qm noise
		git push -q $SITE/git/r.git main
		git clone -q $SITE/git/r.git copy; cmp noise.bin copy/noise.bin`)
	contains(t, s.audit(), "git-receive-pack", "git-upload-pack", "body.uninspected")
}

func TestNpmInstall(t *testing.T) {
	s := newSite(t, "")
	s.needs(`mkdir package; echo '{"name":"greeting","version":"1.0.0"}' >package/package.json
		echo 'module.exports = "hello from the registry"' >package/index.js; tar czf greeting.tgz package; command -v npm`)
	archive, err := os.ReadFile(filepath.Join(s.dir, "greeting.tgz"))
	must(t, err)
	// Through any proxy, npm checks the certificate of a bare address against the wrong name.
	registry, sum := s.url("registry.test"), sha512.Sum512(archive)
	s.HandleFunc("/greeting", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/vnd.npm.install-v1+json")
		fmt.Fprintf(w, `{"name":"greeting","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"greeting","version":"1.0.0",
			"dist":{"tarball":"%s/greeting/-/greeting-1.0.0.tgz","integrity":"sha512-%s"}}}}`, registry, base64.StdEncoding.EncodeToString(sum[:]))
	})
	s.HandleFunc("/greeting/-/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
	s.write("package.json", "{}")
	s.write(".npmrc", "cafile=/nonexistent\nhttps-proxy=http://127.0.0.1:0\n") // ours must win
	out := s.run(`npm install greeting --registry ` + registry + ` --no-audit --no-fund --no-update-notifier --fetch-retries 0; node -p 'require("greeting")'`)
	contains(t, out, "hello from the registry")
	contains(t, s.audit(), "greeting-1.0.0.tgz")
}

func TestPipInstall(t *testing.T) {
	s := newSite(t, "")
	s.needs(`mkdir -p simple/greeting greeting-1.0.dist-info; echo 'print("hello from the index")' >greeting.py; cd greeting-1.0.dist-info
		printf 'Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n' >METADATA; printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' >WHEEL; touch RECORD; cd ..
		python3 -m zipfile -c simple/greeting/greeting-1.0-py3-none-any.whl greeting.py greeting-1.0.dist-info; rm greeting.py; python3 -c 'import pip'`)
	s.Handle("/simple/", http.FileServer(http.Dir(s.dir)))
	out := s.run(`PIP_CONFIG_FILE=/dev/null python3 -m pip install -q --disable-pip-version-check --retries 0 -i $SITE/simple -t lib greeting; python3 lib/greeting.py`)
	contains(t, out, "hello from the index")
	contains(t, s.audit(), "greeting-1.0-py3-none-any.whl")
}
