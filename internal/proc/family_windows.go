package proc

import (
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A family is a job object, which ends its processes when its handle closes.
type family struct{ job windows.Handle }

func startFamily(cmd *exec.Cmd) (*family, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("creating a job object: %w", err)
	}
	f := &family{job}
	cmd.Env = withEssentials(cmd.Environ(), defaultEnvironment())
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// Suspended, the child can start nothing before it is in the job.
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	if err := cmd.Start(); err != nil {
		f.release()
		return nil, err
	}
	if err := f.adopt(uint32(cmd.Process.Pid)); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		f.release()
		return nil, fmt.Errorf("putting it in a job object: %w", err)
	}
	return f, nil
}

// adopt puts a suspended process in the job and lets it run.
func (f *family) adopt(id uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if err := setLimits(f.job, &limits); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, id)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process) //nolint:errcheck // the handle is valid
	if err := windows.AssignProcessToJobObject(f.job, process); err != nil {
		return err
	}
	// os/exec closes the thread handle that ResumeThread would need.
	if status, _, _ := ntResumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// These are called directly because Call, unlike the wrappers that take a
// uintptr, keeps its pointer arguments in place.
var (
	kernel32        = windows.NewLazySystemDLL("kernel32.dll")
	setJob          = kernel32.NewProc("SetInformationJobObject")
	queryJob        = kernel32.NewProc("QueryInformationJobObject")
	ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
)

func setLimits(job windows.Handle, limits *windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION) error {
	ok, _, err := setJob.Call(uintptr(job), windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(limits)), unsafe.Sizeof(*limits))
	if ok == 0 {
		return err
	}
	return nil
}

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type accounting struct {
	_      [4]int64  // processor times
	_      [2]uint32 // page faults, processes ever
	active uint32
	_      uint32 // processes terminated
}

func (f *family) alive() bool {
	var info accounting
	ok, _, _ := queryJob.Call(uintptr(f.job), windows.JobObjectBasicAccountingInformation, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info), 0)
	return ok != 0 && info.active > 0
}

func (f *family) reaped()    {}
func (f *family) remember()  {}
func (f *family) terminate() { f.kill() }
func (f *family) kill()      { _ = windows.TerminateJobObject(f.job, 1) }
func (f *family) release()   { _ = windows.CloseHandle(f.job) }
