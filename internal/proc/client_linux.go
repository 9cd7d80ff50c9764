package proc

import (
	"fmt"
	"os"
	"strings"
)

func findAncestor(id int) (ancestor, bool) {
	p, ok := readProcess(id)
	return ancestor{p.id, p.parent, p.born}, ok && procIsOurs()
}

// wraps reports whether a stands on our side of the client's pipes.
func (a ancestor) wraps() bool {
	input, err := channel(a.id, 0)
	if err != nil { // another user's, such as sudo
		argv, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", a.id))
		return isLauncher(strings.Split(string(argv), "\x00"))
	}
	shares := func(fd int) bool {
		theirs, _ := channel(a.id, fd)
		ours, _ := channel(os.Getpid(), fd)
		return ours != "" && ours == theirs
	}
	// In "tee log | stockade", the shell shares only our output.
	return input != "" && (shares(0) || shares(1))
}

// channel names the pipe or socket that a process has open as fd. Anything else, such as a terminal, gives "".
func channel(id, fd int) (string, error) {
	name, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", id, fd))
	if !strings.HasPrefix(name, "pipe:") && !strings.HasPrefix(name, "socket:") {
		name = ""
	}
	return name, err
}

// machine tells apart the places where ids and start times are counted: hosts, their boots and their containers.
func machine() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return hostname() + " " + string(boot) + namespace
}
