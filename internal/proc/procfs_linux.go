package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A process is what /proc/ID/stat says of one. See proc_pid_stat(5).
type process struct {
	id, parent, group int
	born              uint64 // clock ticks since boot
	busy              bool   // running, or waiting for a disk
	dead              bool
}

// procIsOurs reports whether /proc shows the ids of our own PID namespace.
func procIsOurs() bool {
	self, err := os.Readlink("/proc/self")
	return err == nil && self == strconv.Itoa(os.Getpid())
}

// processesSince lists the live processes that are no older than first, which
// started when the system had made that many forks.
func processesSince(first process, forks uint64) []process {
	entries, _ := os.ReadDir("/proc") // a partial list is still of use
	least := first.id
	if mayHaveWrapped(first.id, forks) {
		least = 0
	}
	var list []process
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil || id < least {
			continue
		}
		if p, ok := readProcess(id); ok && p.born >= first.born && !p.dead {
			list = append(list, p)
		}
	}
	return list
}

// mayHaveWrapped reports whether a process younger than id could have a lower one.
func mayHaveWrapped(id int, forks uint64) bool {
	const fewerThanALap = 4096
	load, _ := os.ReadFile("/proc/loadavg") // it ends with the newest id
	newest, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return newest < id || forks == 0 || forkCount()-forks > fewerThanALap
}

// forkCount is the number of processes and threads made since boot, or zero if that is unknown.
func forkCount() uint64 {
	stat, _ := os.ReadFile("/proc/stat")
	_, rest, _ := bytes.Cut(stat, []byte("\nprocesses "))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	n, _ := strconv.ParseUint(string(line), 10, 64)
	return n
}

func readProcess(id int) (process, bool) {
	// This runs for every process on the machine, and os.ReadFile makes twice
	// the system calls.
	fd, err := syscall.Open("/proc/"+strconv.Itoa(id)+"/stat", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return process{}, false
	}
	var buf [1024]byte
	n, err := syscall.Read(fd, buf[:])
	_ = syscall.Close(fd)
	if err != nil {
		return process{}, false
	}
	// The program's name comes first, and may hold spaces and parentheses.
	fields := strings.Fields(string(buf[bytes.LastIndexByte(buf[:n], ')')+1 : n]))
	const state, parent, group, threads, born = 0, 1, 2, 17, 19
	if len(fields) <= born {
		return process{}, false
	}
	p := process{id: id, busy: fields[state] == "R" || fields[state] == "D"}
	// A process whose first thread has exited shows as a zombie too.
	p.dead = fields[state] == "X" || fields[state] == "Z" && fields[threads] == "1"
	p.parent, _ = strconv.Atoi(fields[parent])
	p.group, _ = strconv.Atoi(fields[group])
	p.born, err = strconv.ParseUint(fields[born], 10, 64)
	return p, err == nil
}

// hasVariable reports whether p was started with entry in its environment.
func (p process) hasVariable(entry string) bool {
	// The environment reads as empty in the middle of an exec.
	for range 20 {
		env, err := os.ReadFile("/proc/" + strconv.Itoa(p.id) + "/environ")
		if err != nil || len(env) > 0 || !p.busy {
			return bytes.Contains(env, []byte(entry))
		}
		time.Sleep(time.Millisecond)
		p, _ = readProcess(p.id)
	}
	return false
}
