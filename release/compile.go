package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A target is a system and a processor, as Go names them.
type target struct {
	os, arch string
	// triple is Zig's name for it. On macOS it holds the oldest release that Go runs on.
	triple string
}

var targets = []target{
	{"linux", "amd64", "x86_64-linux-musl"},
	{"linux", "arm64", "aarch64-linux-musl"},
	{"darwin", "amd64", "x86_64-macos.12.0"},
	{"darwin", "arm64", "aarch64-macos.12.0"},
	{"windows", "amd64", "x86_64-windows-gnu"},
	{"windows", "arm64", "aarch64-windows-gnu"},
}

func (t target) String() string { return t.os + "/" + t.arch }

func (t target) program() string {
	if t.os == "windows" {
		return "stockade.exe"
	}
	return "stockade"
}

// environ keeps this machine's Go settings out of a build for t. Go takes an empty
// variable for an unset one, and then reads the user's own settings.
func (t target) environ() []string {
	flags := "-mod=readonly"
	if t.os == "linux" {
		// Go's own resolver and reader of accounts stand in for musl's.
		flags += " -tags=netgo,osusergo"
	}
	return []string{"GOOS=" + t.os, "GOARCH=" + t.arch, "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off",
		"GOFLAGS=" + flags, "GOEXPERIMENT=,", "GOFIPS140=off", "CGO_ENABLED=1", "CC=zig cc -target " + t.triple,
		"CGO_CFLAGS=-O2 -g0", "CGO_CPPFLAGS= ", "CGO_LDFLAGS=-O2 -s"}
}

// compile builds the module in root for t, and returns the binary's path in scratch.
func compile(t target, root, scratch string) (string, error) {
	link := "-s -w -buildid="
	switch t.os {
	case "linux":
		link += " -extldflags=-static"
	case "darwin":
		if err := writeAppleStubs(root, scratch); err != nil {
			return "", err
		}
		link += fmt.Sprintf(` "-extldflags=-F '%s' -L '%[1]s'"`, scratch)
	}
	binary := filepath.Join(scratch, t.program())
	_, err := goTool(root, t.environ(), "build", "-o", binary, "-trimpath", "-buildvcs=true",
		"-gcflags=all=-dwarf=false", "-ldflags="+link, "./cmd/stockade")
	return binary, err
}

// goTool runs go in dir, with more variables, and returns its output.
func goTool(dir string, environ []string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), environ...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, bytes.TrimSpace(exit.Stderr))
	}
	return strings.TrimSpace(string(out)), err
}
