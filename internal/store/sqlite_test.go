//go:build unix

package store

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestOddPathsNameTheirOwnFiles(t *testing.T) {
	for _, name := range []string{"a b", "a?mode=ro", "a#b", "100%", "a%20b", "a&b=c;d", "ü'\"", ":memory:"} {
		path := filepath.Join(t.TempDir(), name, name)
		s := open(t, "sqlite:"+path, "")
		must(t, s.Append(named("s"), []byte("x")))
		equal(t, name, journal(t, open(t, "sqlite://"+path, ""), "s"), "x")

		found, err := os.ReadDir(filepath.Dir(path))
		must(t, err)
		equal(t, name+": files", len(found), len(Files(path)))
		for _, file := range append(Files(s.Path()), filepath.Dir(path)) {
			info, err := os.Stat(file)
			must(t, err)
			equal(t, "what others may do with "+file, info.Mode().Perm()&0o077, 0)
		}
	}
}

func TestMemoryStoresAreSeparate(t *testing.T) {
	a, b := Memory(), Memory()
	must(t, a.Append(named("s"), []byte("x")))
	equal(t, "its own", journal(t, a, "s"), "x")
	equal(t, "another's", journal(t, b, "s"), "")
	must(t, a.Close())
	must(t, b.Close())
}

func TestALostKeyFileKeepsThePins(t *testing.T) {
	s := newSite(t, "sqlite:"+t.TempDir()+"/store.db")
	s.swap(Pin{"files", "read", 0, "kept"})
	before, _ := s.Key()
	must(t, s.Close())
	must(t, os.Remove(s.Path()+"-key"))
	equal(t, "the pin", s.pin("files", "read").Data, "kept")
	after, _ := s.Key()
	equal(t, "the database alone gives the key", after == before, false)
}

func TestADamagedFileIsNamedAndLeftAlone(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"other text":  func([]byte) []byte { return bytes.Repeat([]byte("not a database\n"), 100) },
		"cut short":   func(whole []byte) []byte { return whole[:len(whole)/2] },
		"overwritten": func(whole []byte) []byte { return append(whole[:4096], bytes.Repeat([]byte{0xff}, len(whole)-4096)...) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "sqlite:"+t.TempDir()+"/store.db")
			must(t, s.Append(named("s"), []byte("x")))
			must(t, s.Close())
			whole, err := os.ReadFile(s.Path())
			must(t, err)
			damaged := damage(bytes.Clone(whole))
			must(t, os.WriteFile(s.Path(), damaged, 0o600))

			fails(t, s.Append(named("s"), []byte("y")), s.Path(), "move it aside")
			after, err := os.ReadFile(s.Path())
			must(t, err)
			equal(t, "left alone", bytes.Equal(after, damaged), true)
			must(t, os.WriteFile(s.Path(), whole, 0o600))
			equal(t, "once restored", journal(t, s.Store, "s"), "x")
		})
	}
}

func TestAReadOnlyFileIsNamed(t *testing.T) {
	if os.Geteuid() == 0 { // whom modes do not bind
		const nobody = 65534
		must(t, syscall.Seteuid(nobody))
		t.Cleanup(func() { must(t, syscall.Seteuid(0)) })
		t.Setenv("TMPDIR", "/tmp")
	}
	s := newSite(t, "sqlite:"+t.TempDir()+"/store.db")
	must(t, s.Append(named("s"), []byte("x")))
	must(t, s.Close())
	must(t, os.Chmod(s.Path(), 0o400))
	fails(t, s.Append(named("s"), []byte("y")), s.Path(), "cannot be written")
	must(t, os.Chmod(s.Path(), 0o600))
	must(t, s.Append(named("s"), []byte("z")))
	equal(t, "once it can be written", journal(t, s.Store, "s"), "x z")

	dir := t.TempDir()
	fails(t, File(dir).Append(named("s"), nil), dir, "is a folder")
	must(t, os.Chmod(dir, 0o500))
	fails(t, File(dir+"/store.db").Append(named("s"), nil), dir, "permission denied")
}
