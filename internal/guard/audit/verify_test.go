package audit

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var linkMembers = regexp.MustCompile(`"seq":\d+(,"time":"[^"]*"),"prev":"\w*"`)

// rechain renumbers and rehashes lines, as anyone can without the key.
func rechain(lines [][]byte) [][]byte {
	var prev digest
	for i, line := range lines {
		body := linkMembers.ReplaceAll(line[:len(line)-hashLength-1], fmt.Appendf(nil, `"seq":%d${1},"prev":"%x"`, i+1, prev[:]))
		prev = sha256.Sum256(body)
		lines[i] = append(appendHash(body, prev), '\n')
	}
	return lines
}

func allowed(lines [][]byte, i int) [][]byte {
	lines[i] = bytes.Replace(lines[i], []byte(`"deny"`), []byte(`"allow"`), 1)
	return lines
}

func unsigned(lines [][]byte) [][]byte {
	return slices.DeleteFunc(lines, func(line []byte) bool { return bytes.Contains(line, []byte(sigMember)) })
}

func TestTampering(t *testing.T) {
	type lines = [][]byte
	// Lines 4 and 8 of the log are checkpoints.
	for _, c := range []struct {
		name   string
		change func(lines) lines
		line   int
		what   string
	}{
		{"edit", func(l lines) lines { return allowed(l, 1) }, 2, "edited"},
		{"edit and rehash", func(l lines) lines { rechain(allowed(l, 1)[:2]); return l }, 3, "rewritten"},
		{"drop", func(l lines) lines { return slices.Delete(l, 1, 2) }, 2, "dropped"},
		{"drop the start", func(l lines) lines { return l[4:] }, 1, "dropped"},
		{"repeat", func(l lines) lines { return slices.Insert(l, 2, l[1]) }, 3, "inserted"},
		{"blank line", func(l lines) lines { return slices.Insert(l, 2, []byte("\n")) }, 3, "inserted"},
		{"huge line", func(l lines) lines { return slices.Insert(l, 2, make([]byte, 2*maxLine)) }, 3, "longer"},
		{"swap", func(l lines) lines { l[4], l[5] = l[5], l[4]; return l }, 5, "moved"},
		{"rechain", func(l lines) lines { return rechain(allowed(l, 5)) }, 8, "from line 5"},
		{"rechain without checkpoints", func(l lines) lines { return rechain(unsigned(allowed(l, 1))) }, 7, "cut off"},
		{"rechain and pad", func(l lines) lines { l = unsigned(l); return rechain(append(l, l...)) }, 0, "not the checkpoint"},
		{"cut at a checkpoint", func(l lines) lines { return l[:4] }, 5, "cut off"},
		{"cut to look torn", func(l lines) lines { return append(l[:5], l[5][:90]) }, 6, "cut off"},
		{"tear in the middle", func(l lines) lines { l[1] = l[1][:90]; return l }, 2, "edited"},
		{"forge a torn line", func(l lines) lines {
			prev, _ := parseLink(bytes.TrimSpace(l[0]))
			l[1], _ = appendLine(slices.Clone(l[1][:90]), prev, typeTorn, nil, nil)
			return rechain(l)
		}, 4, "signature"},
		{"append text", func(l lines) lines { return append(l, []byte(`{"verdict":"allow"}`)) }, 9, "inserted"},
		{"empty", func(lines) lines { return nil }, 1, "cut off"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := folder(t.TempDir())
			f.session(t, 3)
			f.session(t, 3)
			f.wantIntact(t, 6, 0)
			f.write(t, LogName, c.change(f.lines(t))...)
			f.wantProblem(t, c.line, c.what)

			f.session(t, 3)
			f.session(t, 3)
			if v := f.verify(t); len(v.Problems) == 0 {
				t.Fatal("later writers hid the tampering")
			}
		})
	}
}

func TestHeadTampering(t *testing.T) {
	for name, change := range map[string]func(t *testing.T, f folder, older []byte){
		"deleted":     func(t *testing.T, f folder, _ []byte) { check(t, os.Remove(f.path(headName))) },
		"rolled back": func(t *testing.T, f folder, older []byte) { f.write(t, headName, older) },
		"a checkpoint in its place": func(t *testing.T, f folder, _ []byte) {
			f.write(t, headName, f.lines(t)[1])
			f.write(t, LogName, f.lines(t)[:2]...)
		},
		"deleted with the log": func(t *testing.T, f folder, _ []byte) {
			check(t, os.Remove(f.path(headName)))
			check(t, os.Remove(f.path(LogName)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := folder(t.TempDir())
			f.session(t, 1)
			older := f.read(t, headName)
			f.session(t, 1)
			f.session(t, 1)
			change(t, f, older)
			f.wantProblem(t, 0, "head")
			f.session(t, 1)
			if v := f.verify(t); len(v.Problems) == 0 {
				t.Fatal("a later writer hid the tampering")
			}
		})
	}
}

func TestAnySingleChangeIsFound(t *testing.T) {
	check(t, flag.Set("rapid.seed", "1"))
	check(t, flag.Set("rapid.checks", "500"))
	f := folder(t.TempDir())
	f.session(t, 3)
	f.write(t, LogName, f.read(t, LogName), f.lines(t)[0][:100])
	f.session(t, 2)
	f.session(t, 2)
	f.wantIntact(t, 7, 0, 5)
	original := f.lines(t)

	rapid.Check(t, func(t *rapid.T) {
		lines := slices.Clone(original)
		i := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
		j := (i + rapid.IntRange(1, len(lines)-1).Draw(t, "distance")) % len(lines)
		line := slices.Clone(lines[i])
		at := rapid.IntRange(0, len(line)-1).Draw(t, "byte")
		value := rapid.ByteMin(1).Draw(t, "value")
		switch rapid.SampledFrom([]string{"flip", "add", "remove", "drop", "swap", "copy", "cut"}).Draw(t, "change") {
		case "flip":
			line[at] ^= value
			lines[i] = line
		case "add":
			lines[i] = slices.Insert(line, at, value)
		case "remove":
			lines[i] = slices.Delete(line, at, at+1)
		case "drop":
			lines = slices.Delete(lines, i, i+1)
		case "swap":
			lines[i], lines[j] = lines[j], lines[i]
			i = min(i, j)
		case "copy":
			lines = slices.Insert(lines, i, lines[j])
		case "cut":
			lines = append(lines[:i], line[:at])
		}
		f.write(t, LogName, lines...)
		v := f.verify(t)
		// An added newline can leave line i whole and push the damage to the next.
		if len(v.Problems) == 0 || v.Problems[0].Line < i+1 || v.Problems[0].Line > i+2 {
			t.Fatalf("line %d was changed, and verify found %+v", i+1, v.Problems)
		}
	})
}

func TestTornLineIsKeptAndIsNotTampering(t *testing.T) {
	f := folder(t.TempDir())
	f.session(t, 1)
	f.crash(t, 2)
	f.wantIntact(t, 3, 2)
	lines, head := f.lines(t), f.read(t, headName)
	last := lines[3]

	for _, fragment := range [][]byte{last[:1], last[:3], last[:100], last[:len(last)-1], make([]byte, 4096)} {
		f.write(t, headName, head)
		f.write(t, LogName, append(lines[:3:3], fragment)...)
		f.wantIntact(t, 2, 1, 4)

		// The process that finishes the line crashes too.
		f.session(t, 0)
		data := f.read(t, LogName)
		data = data[:len(data)-20]
		f.write(t, LogName, data)
		f.wantIntact(t, 2, 1, 4)

		f.session(t, 2)
		f.wantIntact(t, 4, 0, 4)
		if !bytes.HasPrefix(f.read(t, LogName), data) {
			t.Fatal("recovery changed what the crash left")
		}
	}
}

func TestAnotherKeyFindsAReplacedFolder(t *testing.T) {
	trusted, forged := folder(t.TempDir()), folder(t.TempDir())
	trusted.session(t, 1)
	forged.session(t, 1)
	v, err := Verify(forged.path(LogName), trusted.path(publicKeyName))
	check(t, err)
	if len(v.Problems) != 2 {
		t.Fatalf("got %+v, want the checkpoint and the head refused", v.Problems)
	}
}

func TestNewerFormatIsNotJudged(t *testing.T) {
	f := folder(t.TempDir())
	f.crash(t, 1)
	f.write(t, LogName, rechain([][]byte{bytes.Replace(f.lines(t)[0], []byte(`"v":1`), []byte(`"v":2`), 1)})...)
	_, err := Verify(f.path(LogName), "")
	wantError(t, err, "upgrade")
	_, err = Summarize(f.path(LogName))
	wantError(t, err, "upgrade")
}
