package audit

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func keep(t testing.TB, text string) Keep {
	k, err := ParseKeep(text)
	check(t, err)
	return k
}

// rotated fills a folder with n rotated files and a newest one, of three decisions each.
func rotated(t *testing.T, n int) folder {
	f := folder(t.TempDir())
	for range n {
		f.session(t, 3)
		_, err := Rotate(string(f))
		check(t, err)
	}
	f.session(t, 3)
	return f
}

func (f folder) clone(t *testing.T) folder {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(string(f))))
	return folder(dir)
}

func (f folder) names(t *testing.T) (names []string) {
	spans, err := listRotated(string(f))
	check(t, err)
	for _, s := range spans {
		names = append(names, s.name())
	}
	return names
}

// plan is for the n oldest files.
func (f folder) plan(t *testing.T, n int) *Plan {
	size := len(f.read(t, LogName))
	for _, name := range f.names(t)[n:] {
		size += len(f.read(t, name))
	}
	p, err := PlanPrune(string(f), Keep{bytes: int64(size)})
	if check(t, err); len(p.Files) != n {
		t.Fatalf("got %+v, want %d files", p, n)
	}
	return p
}

func TestTamperingWithFiles(t *testing.T) {
	whole := rotated(t, 4)
	pruned := whole.clone(t)
	check(t, pruned.plan(t, 1).Prune())
	whole.wantIntact(t, 15, 0)
	pruned.wantIntact(t, 12, 0)

	remove := func(t *testing.T, f folder, names ...string) {
		for _, name := range names {
			check(t, os.Remove(f.path(name)))
		}
	}
	for _, c := range []struct {
		name, what string
		change     func(t *testing.T, f folder, names []string)
	}{
		{"oldest deleted", "no prune accounts", func(t *testing.T, f folder, n []string) { remove(t, f, n[0]) }},
		{"middle deleted", "no prune accounts", func(t *testing.T, f folder, n []string) { remove(t, f, n[1]) }},
		{"all rotated deleted", "no prune accounts", func(t *testing.T, f folder, n []string) { remove(t, f, n...) }},
		{"newest deleted", "", func(t *testing.T, f folder, _ []string) { remove(t, f, LogName) }},
		{"swapped", "missing", func(t *testing.T, f folder, n []string) {
			a, b := f.read(t, n[1]), f.read(t, n[2])
			f.write(t, n[1], b)
			f.write(t, n[2], a)
		}},
		{"renamed", "renamed", func(t *testing.T, f folder, n []string) {
			s, _ := parseSpan(n[1])
			check(t, os.Rename(f.path(n[1]), f.path(span{s.first, s.last - 1}.name())))
		}},
		{"emptied", "cut off", func(t *testing.T, f folder, n []string) { f.write(t, n[1]) }},
		{"start cut", "dropped", func(t *testing.T, f folder, n []string) {
			_, rest, _ := bytes.Cut(f.read(t, n[0]), []byte("\n"))
			f.write(t, n[0], rest)
		}},
		{"end cut", "cut off", func(t *testing.T, f folder, n []string) { f.write(t, n[1], f.read(t, n[1])[:900]) }},
		{"added to", "added to", func(t *testing.T, f folder, n []string) { f.write(t, n[1], f.read(t, n[1]), []byte(lineStart)) }},
		{"edited", "edited", func(t *testing.T, f folder, n []string) { f.write(t, n[1], allowed([][]byte{f.read(t, n[1])}, 0)...) }},
		{"statement forged", "no prune accounts", func(t *testing.T, f folder, n []string) {
			remove(t, f, n[0])
			c := newChain(string(f))
			other := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
			check(t, errors.Join(c.turn(func() error { return c.add(typePrune, []byte(`,"pruned":{"through":12}`), other) }), c.close()))
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, original := range []folder{whole, pruned} {
				f := original.clone(t)
				c.change(t, f, f.names(t))
				if v := f.verify(t); len(v.Problems) == 0 || !strings.Contains(v.Problems[0].What, c.what) {
					t.Fatalf("got %+v, want first a problem about %q", v.Problems, c.what)
				}
				f.session(t, 1)
				if v := f.verify(t); len(v.Problems) == 0 {
					t.Fatal("a later writer hid the tampering")
				}
			}
		})
	}
}

func TestCrashWhileRotating(t *testing.T) {
	for name, left := range map[string][]byte{"no new file": nil, "an empty one": {}, "a torn first line": []byte(`{"v":1,"se`)} {
		t.Run(name, func(t *testing.T) {
			f := folder(t.TempDir())
			idle := f.open(t)
			f.session(t, 2)
			head := f.read(t, headName)
			_, err := Rotate(string(f))
			check(t, err)
			f.write(t, headName, head)
			if check(t, os.Remove(f.path(LogName))); left != nil {
				f.write(t, LogName, left)
			}
			torn := slices.Repeat([]int{1}, min(len(left), 1))
			f.wantIntact(t, 2, 0, torn...)
			check(t, errors.Join(idle.Append(record(0)), idle.Close()))
			f.wantIntact(t, 3, 0, torn...)
		})
	}
}

func TestCrashWhilePruning(t *testing.T) {
	before := rotated(t, 3)
	f, names := before.clone(t), before.names(t)
	check(t, f.plan(t, 3).Prune())
	f.wantIntact(t, 3, 0)
	// Putting files back, newest first, gives each state that a crash can leave.
	for i := range 3 {
		f.write(t, names[2-i], before.read(t, names[2-i]))
		f.wantIntact(t, 6+3*i, 0)
	}
	f.write(t, headName, before.read(t, headName))
	f.wantIntact(t, 12, 0)
	check(t, f.plan(t, 1).Prune())
	f.wantIntact(t, 9, 0)
}

func TestAStalePlanUndoesNothing(t *testing.T) {
	f := rotated(t, 3)
	stale := f.plan(t, 1)
	check(t, f.plan(t, 2).Prune())
	check(t, stale.Prune())
	f.wantIntact(t, 6, 0)
}

func TestKeyIsNotReplacedAfterRotation(t *testing.T) {
	f := rotated(t, 0)
	_, err := Rotate(string(f))
	check(t, errors.Join(err, os.Remove(f.path(keyName))))
	_, err = Open(string(f))
	wantError(t, err, "restore the key")
}

// warnings runs a session, and returns what it warned of.
func (f folder) warnings(t *testing.T) (all error) {
	l := f.open(t)
	l.Warn = func(err error) { all = errors.Join(all, err) }
	check(t, errors.Join(l.Append(record(0)), l.Close()))
	return all
}

func TestOnlyAPersonPrunesDamage(t *testing.T) {
	f := rotated(t, 3)
	check(t, os.Remove(f.path(f.names(t)[0])))
	check(t, SetKeep(string(f), keep(t, "1KB")))
	wantError(t, f.warnings(t), "do not verify")
	f.wantProblem(t, 1, "no prune accounts")

	check(t, SetKeep(string(f), Keep{}))
	check(t, f.plan(t, 1).Prune())
	check(t, f.plan(t, 1).Prune())
	v := f.verify(t)
	if len(v.Problems) > 0 || len(v.Pruned) != 2 || !v.Pruned[0].Damaged || v.Pruned[0].From != 1 || v.Pruned[1].Damaged {
		t.Fatalf("got %+v, want a damaged prune and then a sound one", v)
	}
}

// A prune reads only the files that it takes, so each must be signed to its end.
func TestAnUnsignedStandInIsNotPruned(t *testing.T) {
	f := rotated(t, 2)
	name := f.names(t)[0]
	s, _ := parseSpan(name)
	synctest.Test(t, func(t *testing.T) { // whose clock is years behind
		forged := folder(t.TempDir())
		forged.crash(t, int(s.last))
		f.write(t, name, forged.read(t, LogName))
	})
	check(t, SetKeep(string(f), keep(t, "90d")))
	wantError(t, f.warnings(t), "do not verify")
	f.wantProblem(t, 1, "no signature")
}

func TestABackdatedDecisionDoesNotAgeItsFile(t *testing.T) {
	f := rotated(t, 0)
	synctest.Test(t, func(t *testing.T) { f.session(t, 1) })
	_, err := Rotate(string(f))
	check(t, errors.Join(err, SetKeep(string(f), keep(t, "90d")), f.warnings(t)))
	f.wantIntact(t, 5, 0)
}

func TestPruningAFileThatWasPutBack(t *testing.T) {
	before := rotated(t, 3)
	f, oldest := before.clone(t), before.names(t)[0]
	check(t, f.plan(t, 2).Prune())
	f.write(t, oldest, before.read(t, oldest))
	check(t, f.plan(t, 1).Prune())
	f.wantIntact(t, 6, 0)
}

func TestAForgedLimitPrunesNothing(t *testing.T) {
	f, other := rotated(t, 2), folder(t.TempDir())
	check(t, SetKeep(string(other), keep(t, "1KB")))
	f.write(t, keepName, other.read(t, keepName))
	wantError(t, f.warnings(t), "not signed")
	f.wantIntact(t, 10, 0)
}

func TestRetentionByAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := folder(t.TempDir())
		l := f.open(t)
		days := func(n int) {
			for range n {
				check(t, l.Append(record(0)))
				pass(day + time.Hour)
			}
		}
		days(5)
		if f.wantIntact(t, 5, 0); len(f.names(t)) > 0 {
			t.Fatal("a small log was rotated unasked")
		}
		check(t, SetKeep(string(f), keep(t, "3d")))
		days(10)
		s, err := Summarize(string(f))
		check(t, errors.Join(err, l.Close()))
		// Three days, the rest of the file that reaches into them, and the last wait.
		if age := time.Since(s.First); age < 3*day || age > 6*day {
			t.Errorf("the oldest decision is %v old", age)
		}
		f.wantIntact(t, s.Records, 0)
	})
}

func TestRotationBySize(t *testing.T) {
	f := folder(t.TempDir())
	l := f.open(t)
	for range 17 {
		check(t, l.Append(Record{Reason: strings.Repeat("x", 1e6)}))
	}
	if check(t, l.Close()); len(f.names(t)) != 1 {
		t.Fatalf("got the files %v, want one", f.names(t))
	}
	if p, err := PlanPrune(string(f), keep(t, "1d")); err != nil || len(p.Files) > 0 {
		t.Fatalf("a long line's time was not read: %+v, %v", p, err)
	}
}

func TestVerifyBesideUpkeep(t *testing.T) {
	f := folder(t.TempDir())
	check(t, SetKeep(string(f), keep(t, "8KB")))
	var writers sync.WaitGroup
	for range 3 {
		writers.Go(func() {
			for range 15 {
				if err := f.warnings(t); err != nil {
					t.Error(err)
				}
			}
		})
	}
	done := make(chan struct{})
	go func() { writers.Wait(); close(done) }()
	for running := true; running; {
		select {
		case <-done:
			running = false
		default:
		}
		if v := f.verify(t); len(v.Problems) > 0 || !running && len(v.Pruned) == 0 {
			<-done
			t.Fatalf("got %+v", v)
		}
	}
}

func TestALaterReleasesLogIsNeitherJudgedNorWritten(t *testing.T) {
	f := rotated(t, 0)
	key, err := loadKey(string(f), false)
	check(t, err)
	body := []byte(`{"v":2,"seq":9,"time":17,"type":{"of":"head"}`)
	body = append(body, sigMember+hex.EncodeToString(ed25519.Sign(key, body))+`"`...)
	line := appendHash(body, sha256.Sum256(body))
	f.write(t, headName, line)
	f.write(t, keepName, line)
	_, verifyErr := Verify(string(f), "")
	_, openErr := Open(string(f))
	_, keepErr := ReadKeep(string(f))
	for _, err := range []error{verifyErr, openErr, keepErr} {
		wantError(t, err, "format 2, and this stockade reads format 1: upgrade it")
	}
}

func TestParseKeep(t *testing.T) {
	for text, want := range map[string]string{
		"all": "all", "90d": "90d", "48h": "2d", "36h": "36h", "1gb, 7D": "7d,1GB", "1500MB": "1500MB", "2000KB": "2MB",
		"": "", "90": "", "0d": "", "-1d": "", "3m": "", "1.5GB": "", "1d,2d": "", "1d,": "", "1GiB": "", "999999999d": "",
	} {
		if k, err := ParseKeep(text); (err != nil) != (want == "") || err == nil && k.String() != want {
			t.Errorf("%q: got %v, %v; want %q", text, k, err, want)
		}
	}
}

func FuzzParseKeep(f *testing.F) {
	f.Add("90d,1GB")
	f.Add("2147483647gb,2400000h")
	f.Fuzz(func(t *testing.T, text string) {
		if k, err := ParseKeep(text); err == nil && (k.age < 0 || k.bytes < 0 || keep(t, k.String()) != k) {
			t.Fatalf("%q parsed as %+v", text, k)
		}
	})
}
