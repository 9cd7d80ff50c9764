//go:build unix

package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"stockade.example/stockade/internal/testkit"
)

// serve runs a server with pipes of its own, as a client does, and returns the client's name that it prints.
func serve(role string, argv ...string) (string, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), "PROC_TEST_ROLE="+role, "GORACE=atexit_sleep_ms=0")
	cmd.Stdin, cmd.Stderr = strings.NewReader(""), os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

func playClient(server []string) {
	name, err := serve("server", server...)
	if err != nil {
		panic(err)
	}
	fmt.Println(name)
}

func mustServe(t *testing.T, role string, argv ...string) string {
	t.Helper()
	name, err := serve(role, argv...)
	if err != nil {
		t.Fatalf("%q: %v", argv, err)
	}
	return name
}

func TestServersOfOneClientAgreeOnItsName(t *testing.T) {
	self, dir := os.Args[0], t.TempDir()
	want := mustServe(t, "server", self)
	if !strings.HasPrefix(want, fmt.Sprintf("pid-%d-", os.Getpid())) {
		t.Fatalf("process %d is called %s", os.Getpid(), want)
	}
	// The closing command keeps a shell from replacing itself with the server.
	script := filepath.Join(dir, "node_modules", ".bin", "start-server")
	if err := os.MkdirAll(filepath.Dir(script), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(script, []byte("#!/bin/sh\n\"$@\"\n:\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	wrappers := map[string][]string{
		"none":          {self},
		"sh -c":         {"sh", "-c", `"$0"; :`, self},
		"script":        {script, self},
		"nested":        {"sh", "-c", `"$@"; :`, "sh", script, "env", script, self},
		"logged input":  {"sh", "-c", `tee /dev/null | "$0"; :`, self},
		"logged output": {"sh", "-c", `"$0" | tee /dev/null; :`, self},
		"npx":           {"npx", "--offline", "--no-update-notifier", "--cache", dir, "start-server", self},
	}
	if runtime.GOOS == "linux" {
		wrappers["unknown program"] = []string{"node", "-e", `require("child_process").spawnSync(process.argv[1], {stdio: "inherit"})`, self}
	}
	for name, argv := range wrappers {
		t.Run(name, func(t *testing.T) {
			testkit.Program(t, argv[0])
			if got := mustServe(t, "server", argv...); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestAClientThatUsesSocketsIsFoundBehindAWrapper(t *testing.T) {
	const client = `const {execFileSync} = require("child_process")
		console.log(process.pid + " " + execFileSync(process.argv[1]) + execFileSync("sh", ["-c", '"$0"; :', process.argv[1]]))`
	got := strings.Fields(mustServe(t, "server", testkit.Program(t, "node"), "-e", client, os.Args[0]))
	if len(got) != 3 || got[1] != got[2] || !strings.HasPrefix(got[1], "pid-"+got[0]+"-") {
		t.Errorf("the client's id and its two servers' names for it: %q", got)
	}
}

func TestOtherClientsHaveOtherNames(t *testing.T) {
	self := os.Args[0]
	ours := mustServe(t, "server", self)
	seen := map[string]bool{ours: true}
	for range 2 {
		name := mustServe(t, "client", self, "sh", "-c", `"$0"; :`, self)
		// The part after the id must differ too, since ids are used again.
		if seen[name] || strings.HasSuffix(name, ours[strings.LastIndexByte(ours, '-'):]) {
			t.Errorf("%s is too like one of %v", name, seen)
		}
		seen[name] = true
	}
}

func TestLaunchersAreKnownByName(t *testing.T) {
	for line, want := range map[string]bool{
		`/bin/sh|-c|stockade`:                     true,
		`C:\Windows\System32\CMD.EXE|/c|stockade`: true,
		`C:\Program Files\nodejs\node.exe|C:\Program Files\nodejs\node_modules\npm\bin\npx-cli.js`: true,
		`npm exec @acme/server`:    true,
		`node|/usr/local/bin/npx`:  true,
		`node|/opt/agent/index.js`: false,
		`node`:                     false,
		`-zsh`:                     false,
		`/Applications/Editor.app/Contents/MacOS/Editor`: false,
		``: false,
	} {
		if got := isLauncher(strings.Split(line, "|")); got != want {
			t.Errorf("%s: got %t", line, got)
		}
	}
}
