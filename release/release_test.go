//go:build unix

package main

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"stockade.example/stockade/internal/testkit"
)

const tag = "v1.2.3"

var host = target{os: runtime.GOOS, arch: runtime.GOARCH}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t *testing.T, dir string, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// publish commits the working tree to a new repository, tags it, and returns its URL.
func publish(t *testing.T) string {
	repository := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	git := func(args ...string) {
		settings := []string{"--git-dir", repository, "--work-tree", ".", "-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "core.compression=0"}
		output(t, testkit.Root(), exec.Command(testkit.Program(t, "git"), append(settings, args...)...))
	}
	output(t, repository, exec.Command(testkit.Program(t, "git"), "init", "--bare"))
	git("add", "--all")
	git("commit", "--message", "All")
	git("tag", tag)
	return "file://" + repository
}

func clone(t *testing.T, url string) string {
	dir := t.TempDir()
	output(t, dir, exec.Command("git", "clone", url, "."))
	return dir
}

// unpack checks the host's archive in out as a user would, and returns the folder that it held.
func unpack(t *testing.T, out string) string {
	folder := namePrefix(tag) + host.os + "_" + host.arch
	if got := output(t, out, exec.Command(testkit.Program(t, "sha256sum"), "--check", "--strict", checksumsFile)); got != folder+".tar.gz: OK\n" {
		t.Errorf("sha256sum says %q", got)
	}
	dir := t.TempDir()
	output(t, dir, exec.Command(testkit.Program(t, "tar"), "-xzf", filepath.Join(out, folder+".tar.gz")))
	return filepath.Join(dir, folder)
}

// asNewUser runs a binary in an empty folder, with an empty home.
func asNewUser(t *testing.T, binary, input string, args ...string) string {
	t.Helper()
	cmd := exec.Command(binary, args...)
	cmd.Env, cmd.Stdin = []string{"HOME=" + t.TempDir(), "PATH=/usr/bin:/bin"}, strings.NewReader(input)
	return output(t, t.TempDir(), cmd)
}

func checkBinary(t *testing.T, binary string) {
	t.Helper()
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"calculator.add","arguments":{"a":2,"b":3}}}` + "\n"
	server := filepath.Join(t.TempDir(), "server.py")
	must(t, os.WriteFile(server, []byte("from mcp.server.fastmcp import FastMCP\napp = FastMCP('a')\n@app.tool()\ndef double(n: int):\n    return 2 * n\n"), 0o600))
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"--version"}, `^stockade version ` + tag + `\n$`},
		{[]string{"mcp", "--", binary, "demo", "server"}, `"text":"5"`},
		{[]string{"bench", "--shard", "1/30", "--require-complete"}, `(?i)containment.* [1-9]`},
		{[]string{"scan", "--format", "json", server}, `"name": *"double"`},
	} {
		if got := asNewUser(t, binary, call, c.args...); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("stockade %s lacks %s:\n%s", c.args[0], c.want, got)
		}
	}
}

// The archive holds the installed binary, which saves building all that it links again for Zig.
// TestReleaseIsReproducible does that.
func TestInstallFromCloneAndFromArchive(t *testing.T) {
	root, bin, out := clone(t, publish(t)), t.TempDir(), t.TempDir()
	// Other modules come from the build cache. Ours are in a new folder, and compile sooner unoptimised.
	_, err := goTool(root, []string{"GOBIN=" + bin, "GOGC=400"}, "install", "-buildvcs=true", "-gcflags=stockade.example/...=-N -l -dwarf=false", "./cmd/stockade")
	must(t, err)
	installed := filepath.Join(bin, "stockade")
	notices, err := goNotices(root, nil)
	must(t, err)
	a, err := pack(host, root, installed, notices)
	must(t, err)
	must(t, save(out, a))
	must(t, os.RemoveAll(root)) // neither binary may need its sources

	checkBinary(t, installed)
	folder := unpack(t, out)
	binary := filepath.Join(folder, "stockade")
	checkBinary(t, binary)

	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		return string(data)
	}
	for shell, name := range map[string]string{"bash": "stockade.bash", "zsh": "_stockade", "fish": "stockade.fish", "powershell": "stockade.ps1"} {
		if read("completions/"+name) != asNewUser(t, binary, "", "completion", shell) {
			t.Errorf("%s is not what the binary prints", name)
		}
	}
	for _, link := range regexp.MustCompile(`\]\(((?:docs/|[A-Z])[^)#]*)`).FindAllStringSubmatch(read("README.md"), -1) {
		read(link[1])
	}
	info, err := buildinfo.ReadFile(binary)
	must(t, err)
	credited := []string{"Go: LICENSE", "CC BY 4.0", "Tree-sitter"}
	for _, m := range info.Deps {
		credited = append(credited, m.Path+" "+m.Version+": ")
	}
	text := read("NOTICES.txt")
	for _, want := range credited {
		if !strings.Contains(text, want) {
			t.Errorf("the notices lack %q", want)
		}
	}
}

func TestZipKeepsContentsModesAndDate(t *testing.T) {
	date := time.Date(2026, 3, 4, 5, 6, 8, 0, time.UTC)
	entries := []entry{{"stockade.exe", 0o755, []byte("MZ")}, {"docs/a.md", 0o644, []byte("# A\n")}}
	var data bytes.Buffer
	must(t, writeZip(&data, "top", date, entries))
	files, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	must(t, err)
	for i, e := range entries {
		got, err := fs.ReadFile(files, "top/"+e.name)
		if f := files.File[i]; err != nil || !bytes.Equal(got, e.data) || f.Mode() != e.mode || !f.Modified.Equal(date) {
			t.Errorf("%s: %q, %v, %v, %v", e.name, got, f.Mode(), f.Modified, err)
		}
	}
}

func TestChecksumsCoverEveryArchiveOfTheVersion(t *testing.T) {
	out := t.TempDir()
	for _, a := range [][2]string{{"v1.0.0", "old.zip"}, {"v1.0.1", "b.zip"}, {"v1.0.1", "a.tar.gz"}} {
		must(t, save(out, archive{namePrefix(a[0]) + a[1], a[0], []byte(a[1])}))
	}
	got := output(t, out, exec.Command(testkit.Program(t, "sha256sum"), "--check", "--strict", checksumsFile))
	if want := "stockade_v1.0.1_a.tar.gz: OK\nstockade_v1.0.1_b.zip: OK\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnfitBinariesAreRefused(t *testing.T) {
	committed := debug.BuildSetting{Key: "vcs.time", Value: "2026-03-04T05:06:07Z"}
	for want, settings := range map[string][]debug.BuildSetting{
		"without cgo": {{Key: "CGO_ENABLED", Value: "0"}, committed},
		"no version":  {{Key: "CGO_ENABLED", Value: "1"}},
	} {
		_, err := stampOf(&debug.BuildInfo{Main: debug.Module{Version: tag}, Settings: settings})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestModuleWithoutLicenceIsRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "license.go"), nil, 0o600))
	if _, err := noticesIn("example.com/m", []string{dir}); err == nil || !strings.Contains(err.Error(), "example.com/m has no licence") {
		t.Errorf("got %v", err)
	}
}

func TestBadUsageNamesTheCause(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for name, want := range map[string]string{"plan9/386": "choose from [linux/amd64", "linux/arm64": "Zig " + zigVersion} {
		if err := run(".", t.TempDir(), []string{name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
