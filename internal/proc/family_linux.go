package proc

import (
	"crypto/rand"
	"os"
	"os/exec"
	"syscall"
)

// A family is a process group and the descendants that left it. They are known
// by their parents or, once orphaned, by a mark in their environment. Becoming
// a subreaper would not do: it cannot tell one Tree's orphans from another's.
type family struct {
	group
	mark  string
	born  uint64         // when the child started; zero if /proc is of no use
	forks uint64         // on the system, by then
	known map[int]uint64 // start time of each member seen so far, by id
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	ownGroup(cmd).Pdeathsig = syscall.SIGKILL
	// The name is unique so that the marks of nested Trees add up.
	mark := "STOCKADE_TREE_" + rand.Text() + "=1"
	cmd.Env = append(cmd.Environ(), mark)
	forks := forkCount()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	f := &family{group: group{id: cmd.Process.Pid, child: cmd}, mark: mark, forks: forks, known: map[int]uint64{}}
	if child, ok := readProcess(f.id); ok && procIsOurs() {
		f.born = child.born
		f.known[child.id] = child.born
	}
	return f, nil
}

// members returns the processes of the family that are still running.
func (f *family) members() []process {
	if f.born == 0 {
		return nil
	}
	var found []process
	others := map[int][]process{} // by parent
	for _, p := range processesSince(process{id: f.id, born: f.born}, f.forks) {
		if f.known[p.id] == p.born || f.inGroup(p) || p.hasVariable(f.mark) {
			found = append(found, p)
		} else {
			others[p.parent] = append(others[p.parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		p := found[i]
		f.known[p.id] = p.born
		found = append(found, others[p.id]...)
		delete(others, p.id)
	}
	return found
}

func (f *family) inGroup(p process) bool { return p.group == f.id && !f.retired.Load() }

// remember notes descendants while their parents still vouch for them.
func (f *family) remember() { f.members() }

func (f *family) alive() bool {
	if f.born == 0 {
		return f.signal(0)
	}
	// Signal 0 would count zombies, which linger where init does not reap.
	// Look twice: one pass misses a process whose parent forks it and exits
	// after the listing.
	for range 2 {
		if len(f.members()) > 0 {
			return true
		}
	}
	return false
}

func (f *family) terminate() {
	f.signalStrays(syscall.SIGTERM, syscall.SIGCONT)
	f.group.terminate()
}

func (f *family) kill() {
	f.signalStrays(syscall.SIGKILL)
	f.group.kill()
}

// signalStrays signals the members that a signal to the group would miss.
func (f *family) signalStrays(signals ...syscall.Signal) {
	for _, p := range f.members() {
		if f.inGroup(p) {
			continue
		}
		// The handle is a pidfd where the kernel has them, so once the start
		// time is confirmed it cannot come to mean another process.
		handle, err := os.FindProcess(p.id)
		if err != nil {
			continue
		}
		if now, ok := readProcess(p.id); ok && now.born == p.born {
			for _, sig := range signals {
				_ = handle.Signal(sig) // it may have just exited
			}
		}
		_ = handle.Release()
	}
}
