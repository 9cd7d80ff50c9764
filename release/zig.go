package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// zigVersion is fixed because Zig brings the C compiler and the C library, and so decides the binary's bytes.
const zigVersion = "0.17.1"

// findZig checks the zig on PATH, and returns the folder of its libraries.
func findZig() (string, error) {
	const fix = "the scanner's parsers are in C, and Zig " + zigVersion + " compiles them for every target; docs/release.md says how to install it"
	env, err := exec.Command("zig", "env").Output()
	if err != nil {
		return "", fmt.Errorf("zig env: %w\n%s", err, fix)
	}
	if found := zigSetting(env, "version"); found != zigVersion {
		return "", fmt.Errorf("the zig on PATH has version %q\n%s", found, fix)
	}
	return filepath.Abs(zigSetting(env, "lib_dir"))
}

// zigSetting returns a string from the output of zig env, or "".
func zigSetting(env []byte, name string) string {
	m := regexp.MustCompile(`\.` + name + ` = (".*")`).FindSubmatch(env)
	if m == nil {
		return ""
	}
	value, _ := strconv.Unquote(string(m[1]))
	return value
}

// zigNotices are those of the C library and start-up code that Zig links into a binary for t.
func zigNotices(libraries string, t target) []notice {
	notices := []notice{{"Zig " + zigVersion, filepath.Join(libraries, "..", "LICENSE")}}
	switch t.os {
	case "linux":
		notices = append(notices, notice{"musl", filepath.Join(libraries, "libc", "musl", "COPYRIGHT")})
	case "windows":
		notices = append(notices, notice{"MinGW-w64", filepath.Join(libraries, "libc", "mingw", "COPYING")})
	}
	return notices
}
