package proc

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func findAncestor(id int) (ancestor, bool) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(id))
	if err != nil {
		return ancestor{}, false
	}
	defer windows.CloseHandle(process) //nolint:errcheck // the handle is valid
	var info windows.PROCESS_BASIC_INFORMATION
	err = windows.NtQueryInformationProcess(process, windows.ProcessBasicInformation, unsafe.Pointer(&info), uint32(unsafe.Sizeof(info)), nil)
	return ancestor{id, int(info.InheritedFromUniqueProcessId), uint64(created(process))}, err == nil
}

func (a ancestor) wraps() bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(a.id))
	if err != nil {
		return false
	}
	defer windows.CloseHandle(process) //nolint:errcheck // the handle is valid
	line := new(struct {
		windows.NTUnicodeString
		_ [1 << 15]uint16 // its text
	})
	if windows.NtQueryInformationProcess(process, windows.ProcessCommandLineInformation, unsafe.Pointer(line), uint32(unsafe.Sizeof(*line)), nil) != nil {
		return false
	}
	argv, err := windows.DecomposeCommandLine(line.String())
	return err == nil && isLauncher(argv)
}

func machine() string { return hostname() }
