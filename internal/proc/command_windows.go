package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"golang.org/x/sys/windows"
)

func command(path string, argv []string) (*exec.Cmd, error) {
	if !isBatch(path) {
		return exec.Command(path, argv[1:]...), nil
	}
	script, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("cannot run %q: %w", path, err)
	}
	line, err := batchLine(script, argv[1:])
	if err != nil {
		return nil, err
	}
	// COMSPEC may be unset, or name a shell with other rules for quoting.
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return nil, fmt.Errorf("cannot find cmd.exe to run %q: %w", path, err)
	}
	cmd := exec.Command(filepath.Join(system, "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	return cmd, nil
}

// defaultEnvironment is our own environment and then the one that the user
// gets at logon, since a client may have given us next to nothing.
var defaultEnvironment = sync.OnceValue(func() []string {
	var token windows.Token
	if windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE|windows.TOKEN_IMPERSONATE, &token) != nil {
		return os.Environ()
	}
	defer token.Close()              //nolint:errcheck // the handle is valid
	logon, _ := token.Environ(false) // ours must do if this fails
	return append(os.Environ(), logon...)
})
