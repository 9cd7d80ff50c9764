package seal

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"stockade.example/stockade/internal/proc"
	"stockade.example/stockade/internal/testkit"
)

// A test plays several processes by running itself again in another role.
const roleVariable = "SEAL_TEST_ROLE"

type role string

const (
	outside role = ""
	user    role = "user" // outside, and not root
	host    role = "host" // in namespaces that stand in for a machine
	worker  role = "worker"
	target  role = "target"
)

func playing() role { return role(os.Getenv(roleVariable)) }

const roots = "the fixtures' CA\n"

func TestMain(m *testing.M) {
	if playing() == outside {
		testkit.Main(m)
	} else {
		m.Run()
	}
}

// again returns the command that runs this test in a role.
func again(t *testing.T, r role, env ...string) *exec.Cmd {
	// This path works for a user who cannot enter the binary's folder.
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.timeout=1m", "-test.run=^"+t.Name()+"$")
	cmd.Dir, cmd.Env = "/", slices.Concat(os.Environ(), env, []string{roleVariable + "=" + string(r)})
	return cmd
}

func passes(t *testing.T, cmd *exec.Cmd, start func(*exec.Cmd) (*proc.Tree, error)) {
	t.Helper()
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	tree, err := start(cmd)
	if err != nil && playing() != worker {
		testkit.Missing(t, "this test needs user namespaces: "+err.Error())
	}
	must(t, err)
	<-tree.Done()
	tree.Stop(0, 0)
	switch {
	case tree.Err() == nil && strings.Contains(out.String(), "--- SKIP: "+t.Name()+" "):
		t.Skip(&out)
	case tree.Err() != nil || !strings.Contains(out.String(), "--- PASS: "+t.Name()+" "):
		t.Fatalf("%v\n%s", tree.Err(), &out)
	}
}

func sealed(cmd *exec.Cmd) (*proc.Tree, error) {
	if err := Command(cmd); err != nil {
		return nil, err
	}
	return proc.Start(cmd)
}

func confined(writable ...string) func(*exec.Cmd) (*proc.Tree, error) {
	return func(cmd *exec.Cmd) (*proc.Tree, error) {
		return proc.StartAfter(func() error { return Confine(writable) }, cmd)
	}
}

// alsoAsUser repeats a test that root is running, as another user.
func alsoAsUser(t *testing.T) {
	t.Helper()
	if os.Geteuid() == 0 {
		cmd := again(t, user, "TMPDIR=/tmp")
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		passes(t, cmd, proc.Start)
	}
}

// inWorker reports whether this is the worker. If not, it runs the test in one.
func inWorker(t *testing.T) bool {
	t.Helper()
	if playing() == worker {
		return true
	}
	t.Parallel()
	passes(t, again(t, worker), sealed)
	alsoAsUser(t)
	return false
}

func enter(t *testing.T, metadata bool) {
	t.Helper()
	dir := t.TempDir()
	err := Enter(Config{Dir: dir, Roots: []byte(roots), Metadata: metadata})
	if _, lacking := errors.AsType[*Error](err); lacking {
		testkit.Missing(t, err.Error())
	}
	must(t, err)
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left in the scratch folder: %v", left)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func listen(t *testing.T, network, address string) net.Listener {
	t.Helper()
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestNothingLeadsOut(t *testing.T) {
	if playing() != worker {
		t.Parallel()
		passes(t, again(t, worker, "OUTER="+listen(t, "tcp", "127.0.0.1:0").Addr().String()), sealed)
		alsoAsUser(t)
		return
	}
	enter(t, false)
	// The files in /proc are a second witness, beside Check's netlink.
	devices := strings.Split(strings.TrimSpace(read(t, "/proc/net/dev")), "\n")[2:]
	if len(devices) != 1 || strings.Fields(devices[0])[0] != "lo:" {
		t.Fatalf("interfaces: %q", devices)
	}
	if main := read(t, "/proc/net/route"); strings.Count(main, "\n") > 1 {
		t.Fatalf("the main table has routes:\n%s", main)
	}
	if _, err := net.Dial("tcp", os.Getenv("OUTER")); !errors.Is(err, unix.ECONNREFUSED) {
		t.Fatalf("dialling a listener outside: %v", err)
	}

	listener := listen(t, "tcp", ":443")
	addresses := []string{"127.0.0.1:443", "10.0.0.1:443", "203.0.113.7:443"}
	if hasIPv6() {
		addresses = append(addresses, "[::1]:443", "[2001:db8::7]:443", "[fd12::1]:443")
	}
	for _, address := range addresses {
		client, err := net.Dial("tcp", address)
		must(t, err)
		server, err := listener.Accept()
		must(t, err)
		if got := server.LocalAddr().String(); got != address {
			t.Errorf("a connection to %s arrived at %s", address, got)
		}
		must(t, errors.Join(client.Close(), server.Close()))
	}
}

// prohibited reads the route table. No test sends anything to these addresses.
func prohibited(t *testing.T) (addresses []string) {
	routes, err := allRoutes()
	must(t, err)
	for _, r := range routes {
		if r.Type == unix.RTN_PROHIBIT && r.Table == unix.RT_TABLE_LOCAL {
			addresses = append(addresses, r.Dst.IP.String())
		}
	}
	return addresses
}

func TestMetadataAddressesAreProhibited(t *testing.T) {
	if !inWorker(t) {
		return
	}
	enter(t, false)
	got := prohibited(t)
	for address := range strings.FieldsSeq(metadataAddresses) {
		if (netip.MustParseAddr(address).Is4() || hasIPv6()) && !slices.Contains(got, address) {
			t.Errorf("%s is not among %v", address, got)
		}
	}
}

func TestMetadataAddressesCanBeLocal(t *testing.T) {
	if !inWorker(t) {
		return
	}
	enter(t, true)
	if got := prohibited(t); len(got) > 0 {
		t.Errorf("prohibited: %v", got)
	}
}

func TestCheckFindsWaysOut(t *testing.T) {
	if !inWorker(t) {
		return
	}
	fails(t, Check(), "not a seal's")
	enter(t, false)
	_, to, _ := net.ParseCIDR("198.51.100.0/24")
	route := &netlink.Route{Table: 77, Dst: to, LinkIndex: loopback, Gw: net.IPv4(127, 0, 0, 2)}
	must(t, netlink.RouteAdd(route))
	fails(t, Check(), "table 77 has a route to 198.51.100.0/24")
	must(t, netlink.RouteDel(route))
	must(t, Check())

	second := netlink.LinkAttrs{Name: "second"}
	if netlink.LinkAdd(&netlink.Dummy{LinkAttrs: second}) != nil && netlink.LinkAdd(&netlink.Bridge{LinkAttrs: second}) != nil {
		if err := netlink.LinkAdd(&netlink.Veth{LinkAttrs: second, PeerName: "second-peer"}); err != nil {
			testkit.Missing(t, "this test needs a kernel with dummy, bridge or veth interfaces: "+err.Error())
		}
	}
	fails(t, Check(), "the interface second")
}

func TestCheckFailsOutside(t *testing.T) {
	fails(t, Check(), "not sealed")
}

// The stand-in for a machine would be all that a broken Enter could harm.
func TestEnterRefusesSharedNamespaces(t *testing.T) {
	switch playing() {
	case outside:
		t.Parallel()
		passes(t, again(t, host), sealed)
	case host:
		passes(t, again(t, worker), proc.Start)
		for _, shared := range []uintptr{unix.CLONE_NEWNET, unix.CLONE_NEWNS} {
			cmd := again(t, worker)
			must(t, Command(cmd))
			cmd.SysProcAttr.Cloneflags &^= shared
			passes(t, cmd, proc.Start)
		}
		enter(t, false)
		fails(t, Enter(Config{Dir: t.TempDir()}), "lo is already up")
	default:
		fails(t, Enter(Config{Dir: t.TempDir()}), "namespace is shared")
		must(t, networkUnused())
	}
}

func TestEnterNamesABadFolder(t *testing.T) {
	if inWorker(t) {
		err := Enter(Config{Dir: sharedMemory})
		fails(t, err, "which a seal replaces")
		if _, blamed := errors.AsType[*Error](err); blamed {
			t.Errorf("the machine was blamed: %v", err)
		}
		fails(t, Enter(Config{}), "the path is empty")
	}
}

func TestFilesAreReplaced(t *testing.T) {
	switch playing() {
	case outside, user:
		t.Parallel()
		passes(t, again(t, host), sealed)
		alsoAsUser(t)
	case host:
		// An /etc with links, as systemd and Fedora have, and with no hosts file.
		if err := mount("tmpfs", "/etc", "tmpfs", 0); err != nil {
			testkit.Missing(t, err.Error())
		}
		must(t, mount("tmpfs", sharedMemory, "tmpfs", 0))
		must(t, os.MkdirAll("/etc/ssl/certs", 0o755))
		const conf = "passwd: files\n hosts : resolve [!UNAVAIL=return] dns\ngroup: files"
		files := []string{"/etc/stub.conf", "/etc/nsswitch.conf", "/etc/ssl/certs/other.pem", "/etc/ssl/cert.pem", "/dev/shm/outer"}
		for _, path := range files {
			must(t, os.WriteFile(path, []byte(conf), 0o644))
		}
		must(t, os.Symlink("stub.conf", "/etc/resolv.conf"))
		must(t, os.Symlink("nowhere", "/etc/ssl/ca-bundle.pem"))
		passes(t, again(t, worker), sealed)
		for _, path := range files {
			if got := read(t, path); got != conf {
				t.Errorf("outside the seal, %s became %q", path, got)
			}
		}
	default:
		enter(t, false)
		for path, want := range map[string]string{
			"/etc/resolv.conf":                   "nameserver 127.0.0.1\n",
			"/etc/nsswitch.conf":                 "hosts: files dns\npasswd: files\ngroup: files",
			"/etc/ssl/cert.pem":                  roots,
			"/etc/ssl/certs/ca-certificates.crt": roots,
		} {
			if got := read(t, path); got != want {
				t.Errorf("%s holds %q, want %q", path, got, want)
			}
			fails(t, os.WriteFile(path, nil, 0), "read-only")
		}
		if exists("/etc/ssl/certs/other.pem") || exists("/dev/shm/outer") {
			t.Error("a file from outside shows through")
		}
	}
}

func TestHostsHoldsOnlyLocalhost(t *testing.T) {
	if inWorker(t) {
		enter(t, false)
		if got := read(t, "/etc/hosts"); got != "127.0.0.1 localhost\n::1 localhost\n" {
			t.Errorf("got %q", got)
		}
	}
}

func TestAvailableWantsAReport(t *testing.T) {
	t.Parallel()
	report := func(r trialResult) []string {
		text, err := json.Marshal(r)
		must(t, err)
		return []string{"echo", string(text)}
	}
	if err := Available(report(trialResult{Sealed: true})); err != nil {
		testkit.Missing(t, err.Error())
	}
	fails(t, Available(report(trialResult{Missing: &Error{Landlock, "cause", "fix"}})), "cause; fix")
	fails(t, Available([]string{"true"}), "did not report")
	fails(t, Available([]string{"sh", "-c", "echo broken >&2; exit 3"}), "(exit status 3): broken")
	fails(t, Available([]string{filepath.Join(t.TempDir(), "absent")}), "no such file")
	fails(t, Available(nil), "no command")
}

func TestTrialReportsAFailedChild(t *testing.T) {
	if inWorker(t) {
		err := try([]string{"false"})
		if _, lacking := errors.AsType[*Error](err); lacking {
			testkit.Missing(t, err.Error())
		}
		fails(t, err, "a confined program failed")
		fails(t, Trial(io.Discard, []string{"true"}), "not in fresh namespaces")
	}
}

func TestFixFitsTheCause(t *testing.T) {
	for _, c := range []struct {
		part                 Part
		err                  error
		setting, value, want string
	}{
		{UserNamespaces, unix.ENOSPC, "", "", "user.max_user_namespaces"},
		{UserNamespaces, unix.EINVAL, "", "", "CONFIG_USER_NS"},
		{UserNamespaces, unix.EPERM, "", "", "seccomp=unconfined"},
		{UserNamespaces, unix.EPERM, "kernel.unprivileged_userns_clone", "0", "unprivileged_userns_clone=1"},
		{NetworkNamespace, unix.EPERM, "kernel.apparmor_restrict_unprivileged_userns", "1", "unprivileged_userns=0"},
		{Mounts, unix.EACCES, "", "", "apparmor=unconfined"},
		{Landlock, unix.ENOSYS, "", "", "Linux 5.13"},
	} {
		settings := map[string]string{c.setting: c.value}
		if got := fix(c.part, c.err, func(name string) string { return settings[name] }); !strings.Contains(got, c.want) {
			t.Errorf("%s, %v: got %q, want %q in it", c.part, c.err, got, c.want)
		}
	}
}
