package testkit

import "syscall"

// endWithUs covers a test that panics or times out, and so runs no clean-up.
func endWithUs(a *syscall.SysProcAttr) { a.Pdeathsig = syscall.SIGQUIT }
