package soak

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"stockade.example/stockade/internal/relay/web/ca"
	"stockade.example/stockade/internal/testkit"
)

// patience ends a wait for what will never come. It measures nothing.
const patience = time.Minute

// TestMain lets the test binary also be the upstreams.
func TestMain(m *testing.M) {
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "web":
		farEnd(args[1]).serveWeb()
	case len(args) == 3 && args[0] == "stdio":
		farEnd(args[1]).serveStdio(args[2])
	default:
		testkit.Main(m)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Only the fixtures can be reached.
const basePolicy = `version: 1
default: allow
network: {default: deny, allow: [127.0.0.1]}
`

// A site is one installation, whose guards share a session, a store and an audit log.
type site struct {
	t                                testing.TB
	binary, home, far, policy, store string
	// said has the standard error of every guard.
	said *os.File
	web  *webServer
	// lasting are the guards that must live through the whole run.
	lasting map[string]*os.Process
}

func newSite(t testing.TB, store, morePolicy string) *site {
	dir := t.TempDir()
	s := &site{t: t, binary: testkit.Binary(t), home: t.TempDir(), far: t.TempDir(), policy: filepath.Join(dir, "policy.yaml"),
		store: store, lasting: map[string]*os.Process{}}
	must(t, os.WriteFile(s.policy, []byte(basePolicy+morePolicy), 0o600))
	var err error
	s.said, err = os.OpenFile(filepath.Join(dir, "said"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(t, err)
	t.Cleanup(func() {
		if said := s.diagnostics(); t.Failed() {
			t.Logf("the guards last said:\n%s", said[max(0, len(said)-3000):])
		}
		_ = s.said.Close()
	})
	s.web = newWebServer(t, s.far)
	return s
}

func command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func (s *site) stockade(args ...string) *exec.Cmd {
	cmd := command(append([]string{s.binary}, args...)...)
	cmd.Env = []string{"HOME=" + s.home, "STOCKADE_HOME=" + s.home, "STOCKADE_STORE=" + s.store, "GORACE=" + os.Getenv("GORACE")}
	return cmd
}

func (s *site) guard(verb string, args ...string) *exec.Cmd {
	cmd := s.stockade(append([]string{verb, "--policy", s.policy, "--session", "soak"}, args...)...)
	cmd.Stderr = s.said
	return cmd
}

var listening = regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)\s`)

// listener starts a lasting guard, and returns its address.
func (s *site) listener(name, verb string, args ...string) string {
	before := len(listening.FindAllString(s.diagnostics(), -1))
	cmd := s.guard(verb, append(args, "--listen", "127.0.0.1:0")...)
	must(s.t, cmd.Start())
	s.lasting[name] = cmd.Process
	s.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	for limit := time.Now().Add(patience); time.Now().Before(limit); time.Sleep(10 * time.Millisecond) {
		if found := listening.FindAllStringSubmatch(s.diagnostics(), -1); len(found) > before {
			return found[before][1]
		}
	}
	s.t.Fatalf("the %s did not start:\n%s", name, s.diagnostics())
	return ""
}

func (s *site) diagnostics() string {
	text, err := os.ReadFile(s.said.Name())
	must(s.t, err)
	return string(text)
}

// A webServer is the process behind every URL. We keep its sockets, so that no other program can take a port while it is dead.
type webServer struct {
	t                   testing.TB
	dir                 string
	plain, secure, root string
	sockets             []*os.File
	stop                func() // ends whatever is answering at the sockets
}

func newWebServer(t testing.TB, dir string) *webServer {
	authority, err := ca.Open(dir)
	must(t, err)
	w := &webServer{t: t, dir: dir, root: authority.Path, stop: func() {}}
	w.plain, w.secure = "http://"+w.bind(), "https://"+w.bind()
	t.Cleanup(func() { w.stop() })
	w.start()
	return w
}

func (w *webServer) bind() (address string) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(w.t, err)
	socket, err := listener.File()
	must(w.t, err)
	must(w.t, listener.Close())
	w.t.Cleanup(func() { _ = socket.Close() })
	w.sockets = append(w.sockets, socket)
	return fmt.Sprint(listener.Addr())
}

func (w *webServer) start() {
	w.stop()
	cmd := command(os.Args[0], "web", w.dir)
	cmd.ExtraFiles, cmd.Stderr = w.sockets, os.Stderr
	must(w.t, cmd.Start())
	w.stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
}

// kill ends the process without warning, and then hangs up on every caller.
func (w *webServer) kill() {
	w.stop()
	var listeners []net.Listener
	var hangingUp sync.WaitGroup
	for _, socket := range w.sockets {
		listener, err := net.FileListener(socket)
		must(w.t, err)
		listeners = append(listeners, listener)
		hangingUp.Go(func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				_ = conn.Close()
			}
		})
	}
	w.stop = func() {
		for _, listener := range listeners {
			_ = listener.Close()
		}
		hangingUp.Wait()
	}
}
