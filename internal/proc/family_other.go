//go:build unix && !linux

package proc

import "os/exec"

// A family is just the process group, on systems without Linux's /proc.
type family struct{ group }

func startFamily(cmd *exec.Cmd) (*family, error) {
	ownGroup(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &family{group{id: cmd.Process.Pid, child: cmd}}, nil
}

func (f *family) remember() {}

func (f *family) alive() bool { return f.signal(0) }
