package seal

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// Confine restricts the calling thread, and every process forked from it, for
// good: it has no capabilities, writes only under the writable paths, and opens
// no Unix socket. The thread must be locked and never used again, even after an
// error, which is what proc.StartAfter provides.
//
// Outside a seal it does what it can, which leaves the network open and files'
// modes and times free to change.
func Confine(writable []string) error {
	abi, err := LandlockABI()
	if err != nil {
		return err
	}
	paths := make([]string, len(writable))
	for i, path := range writable {
		if paths[i], err = realPath(path); err != nil {
			return fmt.Errorf("cannot let the target write in %q: %w", path, err)
		}
	}
	if exists(sharedMemory) {
		paths = append(paths, sharedMemory)
	}
	if entered.Load() {
		if err := mountReadOnly(paths); err != nil {
			return failure(Mounts, "cannot make the target's mounts read-only", err)
		}
	}
	if err := dropPrivileges(); err != nil {
		return fmt.Errorf("cannot drop the target's privileges: %w", err)
	}
	if err := restrictWrites(abi, paths); err != nil {
		return err
	}
	return restrictCalls()
}

// mountReadOnly gives the thread mounts of its own, read-only but for the paths.
// Landlock does not govern chmod, utimes or, before Linux 6.2, truncate.
func mountReadOnly(paths []string) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	trees := make([]int, len(paths))
	for i, path := range paths {
		tree, err := unix.OpenTree(unix.AT_FDCWD, path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		defer closeFD(tree)
		trees[i] = tree
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
		return err
	}
	for i, path := range paths {
		if err := unix.MoveMount(trees[i], "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	// The working folder may now lie under a writable mount. If it cannot be
	// reached by name, it stays read-only.
	if dir, err := unix.Getwd(); err == nil {
		_ = unix.Chdir(dir)
	}
	return nil
}

func dropPrivileges() error {
	// The ambient set cannot outgrow the permitted one, so this clears it too.
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return err
	}
	return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
}
