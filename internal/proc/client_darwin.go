package proc

import (
	"strings"

	"golang.org/x/sys/unix"
)

func findAncestor(id int) (ancestor, bool) {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	if err != nil || id == 0 {
		return ancestor{}, false
	}
	return ancestor{id, int(p.Eproc.Ppid), uint64(p.Proc.P_starttime.Nano())}, true
}

func (a ancestor) wraps() bool {
	// A count of four bytes, the program's path, padding, and then the arguments.
	if raw, err := unix.SysctlRaw("kern.procargs2", a.id); err == nil && len(raw) > 4 {
		_, argv, _ := strings.Cut(string(raw[4:]), "\x00")
		return isLauncher(strings.SplitN(strings.TrimLeft(argv, "\x00"), "\x00", 3))
	}
	p, err := unix.SysctlKinfoProc("kern.proc.pid", a.id) // another user's shows only its name
	return err == nil && isLauncher([]string{unix.ByteSliceToString(p.Proc.P_comm[:])})
}

// machine avoids the host's name, which changes with the network that a Mac is on.
func machine() string {
	if boot, err := unix.Sysctl("kern.bootsessionuuid"); err == nil {
		return boot
	}
	return hostname()
}
