//go:build unix

package audit

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
)

func TestFilesArePrivate(t *testing.T) {
	f := folder(filepath.Join(t.TempDir(), "audit"))
	f.session(t, 1)
	for name, want := range map[string]fs.FileMode{".": 0o700, LogName: 0o600, headName: 0o600, keyName: 0o600} {
		info, err := os.Stat(f.path(name))
		check(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %v, want %v", name, got, want)
		}
	}
}

// A file size limit gives a real short write, as a full disk does. It binds
// the whole process, so the test runs in one of its own.
func TestShortWrite(t *testing.T) {
	dir := os.Getenv(childDir)
	if dir == "" {
		f := folder(t.TempDir())
		if out, err := child(t, f, "TestShortWrite").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		f.wantIntact(t, 2, 0, 2)
		return
	}
	synctest.Test(t, func(t *testing.T) {
		l := folder(dir).open(t)
		check(t, l.Append(record(0)))
		var old syscall.Rlimit
		check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 600, Max: old.Max}))
		wantError(t, l.Append(record(1)), "file too large")
		wantError(t, l.Append(record(2)), "file too large")
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old))
		check(t, l.Append(record(3)))
		check(t, l.Close())
	})
}

func TestLogChangedUnderAWriter(t *testing.T) {
	start := func(t *testing.T) (folder, *Log) {
		f := folder(t.TempDir())
		l := f.open(t)
		check(t, l.Append(record(0)))
		return f, l
	}
	finish := func(t *testing.T, l *Log) {
		check(t, l.Append(record(1)))
		check(t, l.Close())
	}
	t.Run("deleted", func(t *testing.T) {
		f, l := start(t)
		check(t, os.Remove(f.path(LogName)))
		finish(t, l)
		f.wantProblem(t, 1, "dropped")
	})
	t.Run("emptied", func(t *testing.T) {
		f, l := start(t)
		f.write(t, LogName)
		finish(t, l)
		f.wantProblem(t, 1, "dropped")
	})
	t.Run("replaced by a copy", func(t *testing.T) {
		f, l := start(t)
		f.write(t, "copy", f.read(t, LogName))
		check(t, os.Rename(f.path("copy"), f.path(LogName)))
		finish(t, l)
		f.wantIntact(t, 2, 0)
	})
	t.Run("folder removed", func(t *testing.T) {
		f, l := start(t)
		check(t, os.RemoveAll(string(f)))
		finish(t, l)
		f.wantIntact(t, 1, 0)
	})
	t.Run("replaced by a pipe for a while", func(t *testing.T) {
		f, l := start(t)
		check(t, os.Rename(f.path(LogName), f.path("aside")))
		check(t, syscall.Mkfifo(f.path(LogName), 0o600))
		wantError(t, l.Append(record(1)), "not a regular file")
		check(t, os.Rename(f.path("aside"), f.path(LogName)))
		finish(t, l)
		f.wantIntact(t, 2, 0)
	})
}

func TestReadOnlyFolder(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("permissions do not bind root")
	}
	synctest.Test(t, func(t *testing.T) {
		f := folder(t.TempDir())
		l := f.open(t)
		check(t, os.Chmod(string(f), 0o500))
		check(t, l.Append(record(0)))
		pass(batchAge)
		wantError(t, l.Append(record(1)), "permission denied")
		check(t, os.Chmod(string(f), 0o700))
		pass(batchAge)
		check(t, l.Append(record(2)))
		check(t, l.Close())
		f.wantIntact(t, 2, 0)
	})
}
