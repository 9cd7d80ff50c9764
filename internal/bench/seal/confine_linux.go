package seal

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// Confine restricts the calling thread, and every process forked from it, for
// good: it has no capabilities, writes only under the writable paths, and opens
// no Unix socket. The thread must be locked and never used again, even after an
// error, which is what proc.StartAfter provides.
func Confine(writable []string) error {
	if err := dropPrivileges(); err != nil {
		return fmt.Errorf("cannot drop the target's privileges: %w", err)
	}
	if err := restrictWrites(writable); err != nil {
		return err
	}
	return restrictCalls()
}

func dropPrivileges() error {
	// The ambient set cannot outgrow the permitted one, so this clears it too.
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return err
	}
	return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
}
