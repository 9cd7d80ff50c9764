package seal

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// The IPC namespace keeps a target from the user's shared memory and queues.
const namespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWIPC

// entered says that this process is in a seal, where it may change mounts.
var entered atomic.Bool

// Command sets cmd up to start in namespaces of its own, where it must call Enter.
func Command(cmd *exec.Cmd) error {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	attr := cmd.SysProcAttr
	attr.Cloneflags |= namespaces
	attr.UidMappings, attr.GidMappings = mapping(os.Geteuid()), mapping(os.Getegid())
	attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_SYS_ADMIN}
	return nil
}

// mapping keeps an id, except root's: every exec would give root its capabilities back.
func mapping(id int) []syscall.SysProcIDMap {
	inside := id
	if id == 0 {
		inside = 1000
	}
	return []syscall.SysProcIDMap{{ContainerID: inside, HostID: id, Size: 1}}
}

// Enter builds the seal around a process that Command prepared. Anywhere else
// it changes nothing and returns an error.
func Enter(c Config) error {
	if err := fresh(); err != nil {
		return fmt.Errorf("not in fresh namespaces, so no seal was made: %w", err)
	}
	dir, err := scratchFolder(c.Dir)
	if err != nil {
		return err
	}
	if err := makeNetwork(c.Metadata); err != nil {
		return failure(NetworkNamespace, "cannot set up the seal's network", err)
	}
	if err := makeMounts(dir, c.Roots); err != nil {
		return failure(Mounts, "cannot set up the seal's mounts", err)
	}
	// Landlock alone would not do: the thread that forks a target is in the
	// target's domain, and shares our memory.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("cannot hide the worker's memory: %w", err)
	}
	// Go would hand every descriptor that we inherited to each target. A kernel
	// without this call has no Landlock either, and starts none.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil && !errors.Is(err, unix.ENOSYS) {
		return fmt.Errorf("cannot keep the worker's files from its targets: %w", err)
	}
	if err := Check(); err != nil {
		return &Error{NetworkNamespace, err.Error(), fixTunnels}
	}
	entered.Store(true)
	return nil
}

// fresh asks the kernel, and not the environment, whether Command started us.
func fresh() error {
	ids, err := os.ReadFile("/proc/self/uid_map")
	if err != nil {
		return err
	}
	if f := strings.Fields(string(ids)); len(f) != 3 || f[0] == "0" || f[2] != "1" {
		return errors.New("the user namespace is not a seal's")
	}
	for _, kind := range []string{"net", "mnt"} {
		// A parent in another user namespace is closed to us.
		parents, _ := os.Stat(fmt.Sprintf("/proc/%d/ns/%s", os.Getppid(), kind))
		ours, err := os.Stat("/proc/self/ns/" + kind)
		if err != nil {
			return err
		}
		if os.SameFile(ours, parents) || !owned(kind) {
			return fmt.Errorf("the %s namespace is shared", kind)
		}
	}
	return networkUnused()
}

// owned reports whether one of our namespaces belongs to our user namespace.
func owned(kind string) bool {
	ns, err := unix.Open("/proc/thread-self/ns/"+kind, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer closeFD(ns)
	owner, err := unix.IoctlRetInt(ns, unix.NS_GET_USERNS)
	if err != nil {
		return false
	}
	defer closeFD(owner)
	var got, want unix.Stat_t
	return unix.Fstat(owner, &got) == nil && unix.Stat("/proc/self/ns/user", &want) == nil && got.Ino == want.Ino
}

// closeFD closes a descriptor that nothing was written to.
func closeFD(fd int) { _ = unix.Close(fd) }
