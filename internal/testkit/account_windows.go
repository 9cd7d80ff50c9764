package testkit

import "syscall"

// Only $STOCKADE_TEST_POSTGRES can supply a server here.
const canRunPostgres = false

type account struct{}

func unprivileged() (account, error)             { return account{}, nil }
func (account) give(string) error                { return nil }
func (account) attributes() *syscall.SysProcAttr { return nil }
