//go:build unix

package proc

import (
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"
)

func command(path string, argv []string) (*exec.Cmd, error) {
	cmd := exec.Command(path, argv[1:]...)
	cmd.Args[0] = argv[0]
	return cmd, nil
}

// A group is the process group that a child leads.
type group struct {
	id      int
	child   *exec.Cmd
	retired atomic.Bool // the id may now be someone else's
}

// ownGroup makes cmd lead a new process group and returns its attributes.
func ownGroup(cmd *exec.Cmd) *syscall.SysProcAttr {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	attr := cmd.SysProcAttr
	// A new session is a new group already, and its leader may not call setpgid.
	attr.Setpgid, attr.Pgid = !attr.Setsid, 0
	return attr
}

// signal reports whether the group still has a member.
func (g *group) signal(sig syscall.Signal) bool {
	if g.retired.Load() {
		return false
	}
	if syscall.Kill(-g.id, sig) != nil {
		g.retired.Store(true)
		return false
	}
	return true
}

// reaped watches a group that has lost its leader. The system keeps the id
// only while the group has members, so we must see it empty before process
// ids can wrap around, however late Stop is called.
func (g *group) reaped() {
	if !g.signal(0) {
		return
	}
	go func() {
		for g.signal(0) {
			time.Sleep(50 * time.Millisecond)
		}
	}()
}

func (g *group) terminate() {
	g.signal(syscall.SIGTERM)
	g.signal(syscall.SIGCONT) // a stopped process handles no signal
}

func (g *group) kill() {
	g.signal(syscall.SIGKILL)
	_ = g.child.Process.Kill() // it may have joined another group
}

func (g *group) release() { g.retired.Store(true) }
