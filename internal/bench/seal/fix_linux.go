package seal

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	fixTunnels   = "if the kernel put it there, as it does tunl0 and sit0, run 'sudo sysctl net.core.fb_tunnels_only_for_init_net=1'"
	fixContainer = "Docker's default profiles forbid this: start the container with " +
		"'--security-opt seccomp=unconfined --security-opt apparmor=unconfined', or run the bench outside any container or chroot"
)

// failure describes what went wrong with a part, with the likeliest fix.
func failure(part Part, what string, err error) *Error {
	return &Error{part, what + ": " + err.Error(), fix(part, err, sysctl)}
}

func fix(part Part, err error, setting func(name string) string) string {
	var limits, option string
	switch part {
	case Landlock:
		return "use Linux 5.13 or later with CONFIG_SECURITY_LANDLOCK, and in a container a seccomp profile that allows its calls"
	case Seccomp:
		return "use a kernel with CONFIG_SECCOMP_FILTER, and no emulator"
	case NetworkNamespace:
		limits, option = "user.max_net_namespaces=10000", "CONFIG_NET_NS"
	case Mounts:
		limits, option = "user.max_mnt_namespaces=10000 user.max_ipc_namespaces=10000", "CONFIG_TMPFS and CONFIG_IPC_NS"
	default:
		limits, option = "user.max_user_namespaces=10000", "CONFIG_USER_NS"
	}
	switch {
	case errors.Is(err, unix.ENOSPC):
		return "raise the limit with 'sudo sysctl " + limits + "'"
	case !errors.Is(err, os.ErrPermission):
		return "use Linux 5.13 or later with " + option + ", and with /proc mounted"
	case setting("kernel.unprivileged_userns_clone") == "0":
		return "run 'sudo sysctl kernel.unprivileged_userns_clone=1'"
	case setting("kernel.apparmor_restrict_unprivileged_userns") == "1":
		return "give stockade an AppArmor profile that allows userns, or run 'sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0'. " +
			"In a container, " + fixContainer
	}
	return fixContainer
}

// sysctl returns "" for a setting that this kernel lacks.
func sysctl(name string) string {
	value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(name, ".", "/"))
	return strings.TrimSpace(string(value))
}
