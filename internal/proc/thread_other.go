//go:build !linux

package proc

// onMainThread reports false: only Linux gives a thread privileges of its own.
func onMainThread() bool { return false }
