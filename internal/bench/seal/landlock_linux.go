package seal

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The system calls are made here because Landlock's Go library restricts every thread.

const harmlessDevices = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom"

const (
	fileRights   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	folderRights = fileRights | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK
	deviceMaking = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// LandlockABI returns the version of Landlock that the kernel offers.
func LandlockABI() (int, error) {
	abi, errno := askLandlock(unix.LANDLOCK_CREATE_RULESET_VERSION)
	switch errno {
	case 0:
		return abi, nil
	case unix.EOPNOTSUPP:
		return 0, &Error{Landlock, "Landlock is turned off in this kernel", "add landlock to the lsm= boot parameter"}
	default:
		return 0, failure(Landlock, "Landlock is not available", errno)
	}
}

func askLandlock(question uintptr) (int, unix.Errno) {
	answer, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, question)
	return int(answer), errno
}

// handled returns the restrictions that a version of Landlock knows.
func handled(abi int) unix.LandlockRulesetAttr {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: folderRights | deviceMaking}
	if abi < 2 {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if abi < 3 {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if abi < 5 {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	}
	// Until its second erratum was fixed, Landlock also stopped signals between
	// the threads of one process, which Go's scheduler needs.
	if fixed, errno := askLandlock(unix.LANDLOCK_CREATE_RULESET_ERRATA); abi >= 6 && errno == 0 && fixed&(1<<1) != 0 {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	return attr
}

func restrictWrites(abi int, writable []string) error {
	attr := handled(abi)
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return failure(Landlock, "cannot make a Landlock ruleset", errno)
	}
	defer closeFD(int(ruleset))
	for _, path := range writable {
		if err := allowWrites(ruleset, path, attr.Handled_access_fs); err != nil {
			return fmt.Errorf("cannot let the target write in %q: %w", path, err)
		}
	}
	for path := range strings.FieldsSeq(harmlessDevices) {
		if err := allowWrites(ruleset, path, attr.Handled_access_fs); err != nil && !errors.Is(err, unix.ENOENT) {
			return failure(Landlock, "cannot let the target write in "+path, err)
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return failure(Landlock, "cannot apply the Landlock ruleset", errno)
	}
	return nil
}

func allowWrites(ruleset uintptr, path string, known uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: known & fileRights, Parent_fd: int32(fd)}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		rule.Allowed_access = known & folderRights
	}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
