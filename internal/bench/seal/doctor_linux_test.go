package seal

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"stockade.example/stockade/internal/testkit"
)

func TestDoctor(t *testing.T) {
	t.Parallel()
	stockade := testkit.Binary(t)
	if err := Available([]string{stockade, "seal-trial"}); err != nil {
		testkit.Missing(t, err.Error())
	}
	const unsealed = "still runs MCP cases for every target, and HTTP cases for Stockade"
	for name, c := range map[string]struct {
		setup         string // run as root of a user namespace, whose limits are its own
		flags         uintptr
		ready, sealed bool
		notOK         string
		says          []string
	}{
		"healthy": {"", 0, true, true, "", []string{"ABI ", "every case"}},
		"no user namespaces": {
			"echo 0 >/proc/sys/user/max_user_namespaces", 0, true, false,
			"user_namespaces:unavailable network_namespace:unknown mounts:unknown seal:unavailable",
			[]string{"sysctl user.max_user_namespaces", unsealed},
		},
		"no network namespaces": {
			"echo 0 >/proc/sys/user/max_net_namespaces", 0, true, false,
			"network_namespace:unavailable mounts:unknown seal:unavailable", []string{"sysctl user.max_net_namespaces", unsealed},
		},
		"no mount namespaces": {
			"echo 0 >/proc/sys/user/max_mnt_namespaces", 0, true, false,
			"mounts:unavailable seal:unavailable", []string{"sysctl user.max_mnt_namespaces", unsealed},
		},
		"no loopback": {"", unix.CLONE_NEWNET, false, true, "loopback:unavailable", []string{"Not ready"}},
		"no state folder": {
			`STOCKADE_HOME=$(printf '/dev/null/\033[2J')`, 0, false, true, "state_folder:unavailable", []string{"set STOCKADE_HOME"},
		},
		"no temporary folder": {
			"TMPDIR=$TMPDIR/absent", 0, false, false,
			"user_namespaces:unknown network_namespace:unknown mounts:unknown seal:unavailable temp_folder:unavailable", []string{"set TMPDIR"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			doctor := func(flag string) []byte {
				cmd := exec.Command("sh", "-ec", c.setup+"\nexec \"$0\" doctor "+flag, stockade)
				cmd.Env = append(os.Environ(), "TMPDIR="+dir, "STOCKADE_HOME="+filepath.Join(dir, "new", "state"))
				cmd.SysProcAttr = &syscall.SysProcAttr{
					Cloneflags:  unix.CLONE_NEWUSER | c.flags,
					UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
					GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
				}
				out, err := cmd.CombinedOutput()
				if want := map[bool]int{true: 0, false: 1}[c.ready]; cmd.ProcessState.ExitCode() != want {
					t.Fatalf("got %v, want status %d\n%s", err, want, out)
				}
				return out
			}
			var report struct {
				Version       int `json:"schema_version"`
				Ready, Sealed bool
				Checks        []struct{ Code, Status string }
			}
			must(t, json.Unmarshal(doctor("--json"), &report))
			var notOK []string
			for _, check := range report.Checks {
				if check.Status != "ok" {
					notOK = append(notOK, check.Code+":"+check.Status)
				}
			}
			if report.Version != 1 || report.Ready != c.ready || report.Sealed != c.sealed || strings.Join(notOK, " ") != c.notOK {
				t.Errorf("got %+v", report)
			}
			text := string(doctor(""))
			for _, want := range c.says {
				if !strings.Contains(text, want) || strings.Contains(text, "\x1b") {
					t.Errorf("want %q, and no escape, in:\n%s", want, text)
				}
			}
			if left, _ := os.ReadDir(dir); len(left) > 0 {
				t.Errorf("doctor left %v", left)
			}
		})
	}
}
