//go:build unix && !linux

package testkit

import "syscall"

// endWithUs needs a parent-death signal, which only Linux has.
func endWithUs(*syscall.SysProcAttr) {}
