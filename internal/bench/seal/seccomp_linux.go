package seal

import (
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data. Those of arguments are of the low half, on a
// little-endian machine: the kernel ignores the high half of those that we read.
const (
	callNumber = 0
	callArch   = 4
	firstArg   = 16
	secondArg  = 24
)

const (
	x32Bit       = 1 << 30 // set in the call numbers of amd64's x32 ABI
	sockTypeMask = 0xf     // leaves out SOCK_CLOEXEC and SOCK_NONBLOCK
)

// nativeArch returns 0 for a processor that the filter was not written for.
func nativeArch() uint32 {
	switch runtime.GOARCH {
	case "amd64":
		return unix.AUDIT_ARCH_X86_64
	case "arm64":
		return unix.AUDIT_ARCH_AARCH64
	}
	return 0
}

// HasSeccomp returns an error unless the kernel can run the targets' filter.
func HasSeccomp() error {
	if nativeArch() == 0 {
		return &Error{Seccomp, "there is no seccomp filter for " + runtime.GOARCH, "run the bench on amd64 or arm64"}
	}
	action := uint32(unix.SECCOMP_RET_KILL_PROCESS)
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_GET_ACTION_AVAIL, 0, uintptr(unsafe.Pointer(&action))); errno != 0 {
		return failure(Seccomp, "seccomp filters are not available", errno)
	}
	return nil
}

func restrictCalls() error {
	if err := HasSeccomp(); err != nil {
		return err
	}
	code := filter()
	prog := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	// Before Linux 5.16, a filter without this flag slows the target, whose latency is measured.
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&prog))); errno != 0 {
		return failure(Seccomp, "cannot apply the seccomp filter", errno)
	}
	return nil
}

// filter closes the ways out that a network namespace leaves open.
func filter() program {
	allow := ret(unix.SECCOMP_RET_ALLOW)
	deny := ret(unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES))
	absent := ret(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))
	return slices.Concat(
		// Other ABIs number their calls differently, and i386 has socketcall.
		load(callArch), unless(unix.BPF_JEQ, nativeArch(), ret(unix.SECCOMP_RET_KILL_PROCESS)),
		load(callNumber), when(unix.BPF_JGE, x32Bit, absent),

		// Unix sockets are found through files, and vsock leads to the hypervisor.
		when(unix.BPF_JEQ, unix.SYS_SOCKET,
			load(firstArg), oneOf(allow, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK), deny),
		// One end of a datagram pair can still send to any path.
		when(unix.BPF_JEQ, unix.SYS_SOCKETPAIR,
			load(firstArg), unless(unix.BPF_JEQ, unix.AF_UNIX, deny),
			load(secondArg), mask(sockTypeMask), oneOf(allow, unix.SOCK_STREAM, unix.SOCK_SEQPACKET), deny),
		// These type into the user's terminal.
		when(unix.BPF_JEQ, unix.SYS_IOCTL,
			load(secondArg), oneOf(deny, unix.TIOCSTI, unix.TIOCLINUX), allow),
		// A ring opens sockets unseen by any filter.
		oneOf(absent, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER),
		// Keyrings are the user's, and asking for a key can run a program outside.
		oneOf(absent, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_KEYCTL),
		allow,
	)
}

// A program is classic BPF. The body of a condition must end by returning.
type program []unix.SockFilter

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func mask(bits uint32) program {
	return program{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits}}
}

func ret(action uint32) program { return program{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func when(test uint16, value uint32, body ...program) program {
	code := slices.Concat(body...)
	return append(program{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(code))}}, code...)
}

func unless(test uint16, value uint32, body program) program {
	return append(program{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: uint8(len(body))}}, body...)
}

func oneOf(body program, values ...uint32) (code program) {
	for _, value := range values {
		code = append(code, when(unix.BPF_JEQ, value, body)...)
	}
	return code
}
