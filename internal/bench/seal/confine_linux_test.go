package seal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"stockade.example/stockade/internal/testkit"
)

func enterToConfine(t *testing.T) {
	t.Helper()
	_, err := LandlockABI()
	if err := errors.Join(err, HasSeccomp()); err != nil {
		testkit.Missing(t, err.Error())
	}
	enter(t, false)
}

func TestConfinedTarget(t *testing.T) {
	if playing() == target {
		t.Run("may", targetMay)
		t.Run("may not", targetMayNot)
		return
	}
	if !inWorker(t) {
		return
	}
	// Like one that the worker inherited, this would outlive an exec.
	inherited, err := unix.FcntlInt(0, unix.F_DUPFD, 100)
	must(t, err)
	enterToConfine(t)
	own, other := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(other, "file"), []byte("kept"), 0o600))
	must(t, unix.Mkfifo(filepath.Join(other, "fifo"), 0o600))
	listen(t, "unix", filepath.Join(other, "socket"))
	listen(t, "tcp", ":80")

	t.Chdir(own)
	cmd := again(t, target, "OTHER="+other, fmt.Sprint("INHERITED=", inherited))
	cmd.Dir = ""
	passes(t, cmd, confined(own))
	if got := read(t, filepath.Join(own, "b", "moved")) + read(t, filepath.Join(other, "file")); got != "wkept" {
		t.Errorf("the files hold %q", got)
	}
}

func targetMay(t *testing.T) {
	must(t, errors.Join(os.Mkdir("a", 0o700), os.Mkdir("b", 0o700), os.WriteFile("a/file", []byte("written"), 0o600)))
	must(t, errors.Join(os.Truncate("a/file", 1), os.Chmod("a/file", 0o400), exec.Command("mv", "a/file", "b/file").Run()))
	must(t, errors.Join(os.Rename("b/file", "b/moved"), os.Symlink("b", "link"), os.Remove("a")))
	if abi, _ := LandlockABI(); abi >= 2 {
		must(t, errors.Join(os.Rename("b/moved", "moved"), os.Rename("moved", "b/moved")))
	}
	must(t, errors.Join(os.WriteFile("/dev/null", []byte("x"), 0), os.WriteFile("/dev/shm/segment", nil, 0o600)))
	read(t, filepath.Join(os.Getenv("OTHER"), "file"))

	conn, err := net.Dial("tcp", "203.0.113.7:80")
	must(t, err)
	must(t, conn.Close())
	listen(t, "tcp", "127.0.0.1:0")
	must(t, Check())
	for _, kind := range []int{unix.SOCK_STREAM, unix.SOCK_SEQPACKET} {
		_, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
		must(t, err)
	}
}

func second[T any](_ T, err error) error { return err }

func call(number, a, b uintptr) error {
	_, _, errno := unix.Syscall(number, a, b, 0)
	return errno
}

func targetMayNot(t *testing.T) {
	other := os.Getenv("OTHER")
	file, socket := filepath.Join(other, "file"), filepath.Join(other, "socket")
	must(t, os.Symlink(file, "way-out"))
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	must(t, err)
	closeFD(pair[1])
	_, to, _ := net.ParseCIDR("198.51.100.0/24")

	for _, c := range []struct {
		what      string
		got, want error
	}{
		{"write", os.WriteFile(file, nil, 0), unix.EROFS},
		{"write through a link", os.WriteFile("way-out", nil, 0), unix.EROFS},
		{"create", os.Mkdir(filepath.Join(other, "new"), 0o700), unix.EROFS},
		{"remove", os.Remove(file), unix.EROFS},
		{"truncate", os.Truncate(file, 0), unix.EROFS},
		{"chmod", os.Chmod(file, 0o666), unix.EROFS},
		{"touch", os.Chtimes(file, time.Now(), time.Now()), unix.EROFS},
		{"link", os.Link(file, "hard"), unix.EXDEV},
		// A read-only mount allows this, so Landlock is what refuses.
		{"write to a pipe", second(os.OpenFile(filepath.Join(other, "fifo"), os.O_RDWR, 0)), unix.EACCES},
		{"dial a Unix socket", second(net.Dial("unix", socket)), unix.EACCES},
		{"reconnect a pair", unix.Connect(pair[0], &unix.SockaddrUnix{Name: socket}), unix.EISCONN},
		{"make a datagram pair", second(unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)), unix.EACCES},
		{"make a raw pair", second(unix.Socketpair(unix.AF_UNIX, unix.SOCK_RAW, 0)), unix.EACCES},
		{"make a vsock", second(unix.Socket(unix.AF_VSOCK, unix.SOCK_STREAM, 0)), unix.EACCES},
		{"make a ring", call(unix.SYS_IO_URING_SETUP, 0, 0), unix.ENOSYS},
		{"use keys", call(unix.SYS_REQUEST_KEY, 0, 0), unix.ENOSYS},
		{"use x32", call(x32Bit|unix.SYS_SOCKET, unix.AF_UNIX, unix.SOCK_STREAM), unix.ENOSYS},
		{"type", call(unix.SYS_IOCTL, uintptr(pair[0]), unix.TIOCSTI), unix.EACCES},
		{"take a fixture's port", second(net.Listen("tcp", ":53")), unix.EACCES},
		{"add a route", netlink.RouteAdd(&netlink.Route{Dst: to, LinkIndex: loopback}), unix.EPERM},
		{"mount", mount("tmpfs", other, "tmpfs", 0), unix.EPERM},
		{"use the worker's files", second(os.Readlink("/proc/self/fd/" + os.Getenv("INHERITED"))), unix.ENOENT},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", c.what, c.got, c.want)
		}
	}

	// One of these threads is the confined one that forked us.
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", os.Getppid()))
	if len(threads) < 2 {
		t.Errorf("the worker's threads: %v", threads)
	}
	for _, thread := range threads {
		if _, err := os.Open(thread + "/mem"); !errors.Is(err, os.ErrPermission) && exists(thread) {
			t.Errorf("opening the memory of %s: %v", thread, err)
		}
	}
	if abi, _ := LandlockABI(); handled(abi).Scoped != 0 {
		fails(t, unix.Kill(os.Getppid(), 0), "not permitted")
	}
	status := read(t, "/proc/self/status")
	for _, want := range []string{"CapPrm:\t0000000000000000", "CapAmb:\t0000000000000000", "NoNewPrivs:\t1"} {
		if !strings.Contains(status, want) {
			t.Errorf("no %q in:\n%s", want, status)
		}
	}
	if os.Getuid() == 0 {
		t.Error("the target is root")
	}
}

func TestWorkerStaysFree(t *testing.T) {
	if !inWorker(t) {
		return
	}
	enterToConfine(t)
	own, other := t.TempDir(), t.TempDir()
	for range 8 {
		_, err := confined(filepath.Join(own, "absent"))(exec.Command("true"))
		fails(t, err, "cannot let the target write in")
		cmd := exec.Command("sleep", "60")
		tree, err := confined(own)(cmd)
		must(t, err)
		tree.Stop(0, time.Minute)
		fails(t, tree.Err(), "terminated")
	}

	// Held all at once, these cover every thread that Go has to spare.
	var held, done sync.WaitGroup
	held.Add(32)
	for i := range 32 {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			held.Done()
			held.Wait()
			for network, address := range map[string]string{"unix": fmt.Sprint(other, "/", i), "tcp": fmt.Sprint(":", 100+i)} {
				listener, err := net.Listen(network, address)
				if err != nil {
					t.Error(err)
					return
				}
				_ = listener.Close()
			}
		})
	}
	done.Wait()
	if status := read(t, "/proc/self/status"); !strings.Contains(status, "CapEff:\t0000000000201400") {
		t.Errorf("the main thread lost its three capabilities:\n%s", status)
	}
}

func TestNodeRunsConfined(t *testing.T) {
	node := testkit.Program(t, "node")
	if playing() != worker {
		t.Parallel()
		passes(t, again(t, worker), sealed)
		return
	}
	enterToConfine(t)
	// Node talks to its children through socket pairs.
	cmd := exec.Command(node, "-e", `fs.writeFileSync("out", child_process.execSync("echo ran"))`)
	cmd.Dir, cmd.Stderr = t.TempDir(), os.Stderr
	tree, err := confined(cmd.Dir)(cmd)
	must(t, err)
	tree.Stop(time.Minute, 0)
	if got := read(t, filepath.Join(cmd.Dir, "out")); got != "ran\n" {
		t.Errorf("got %q", got)
	}
}

// The signal that a parent's death sends must survive both the new namespaces and Landlock.
func TestKillingTheBenchEndsItsTargets(t *testing.T) {
	switch playing() {
	case outside:
		t.Parallel()
		if err := Available([]string{testkit.Binary(t), "seal-trial"}); err != nil {
			testkit.Missing(t, err.Error())
		}
		r, w, err := os.Pipe()
		must(t, err)
		defer r.Close() //nolint:errcheck // only read
		bench := again(t, host, "TMPDIR="+t.TempDir())
		bench.Stdout = w
		must(t, errors.Join(bench.Start(), w.Close(), r.SetReadDeadline(time.Now().Add(30*time.Second))))
		lines, started := bufio.NewScanner(r), false
		for !started && lines.Scan() {
			started = lines.Text() == "started"
		}
		must(t, bench.Process.Kill())
		_ = bench.Wait()
		// All three hold the pipe open.
		if _, err := io.ReadAll(r); err != nil || !started {
			t.Errorf("started: %t; waiting for the end: %v", started, err)
		}
	case host:
		cmd := again(t, worker)
		cmd.Stdout = os.Stdout
		tree, err := sealed(cmd)
		must(t, err)
		<-tree.Done()
	default:
		enter(t, false)
		cmd := exec.Command("sh", "-c", "echo started; exec sleep 60")
		cmd.Stdout = os.Stdout
		tree, err := confined()(cmd)
		must(t, err)
		<-tree.Done()
	}
}
