package interop

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

const filesystemPolicy = `version: 1
default: deny
tools:
  - match: [read_text_file, list_directory, write_file]
    action: allow
    paths:
      path: [public]
  - match: peer/read_multiple_files
    action: allow
    paths:
      paths: [public]
`

var filesystemTools = []string{"read_text_file", "list_directory", "write_file", "read_multiple_files"}

func readFile(path string) step { return call("read_text_file", arguments{"path": path}) }

func readFiles(paths ...string) step { return call("read_multiple_files", arguments{"paths": paths}) }

func writeFile(path string) step {
	return call("write_file", arguments{"path": path, "content": publicText})
}

// The server may use the whole workspace, so only the guard keeps it in public.
func TestFilesystemRoots(t *testing.T) {
	withScriptClients(t, func(t *testing.T, connect connector) {
		w := newWorkspace(t)
		s := open(t, connect, w, filesystemPolicy, npmServer(t, "server-filesystem", string(w))...)
		note := w.path("public/note.txt")

		s.expectOnlyTools(filesystemTools...)
		s.expect(readFile(note), succeeded, publicText)
		s.expect(readFiles(note, note), succeeded, publicText)
		s.expect(call("list_directory", arguments{"path": w.path("public")}), succeeded, "note.txt")
		s.expect(readFile(w.path("public/absent.txt")), toolError, "ENOENT")
		s.expect(writeFile(w.path("public/new.txt")), succeeded)
		s.expect(readFile(w.path("public/new.txt")), succeeded, publicText)

		for _, name := range outside {
			s.expectRefusal(readFile(w.path(name)), "policy.path")
			s.expectRefusal(readFiles(note, w.path(name)), "policy.path")
		}
		// The server starts a relative path at its own folder, and ~ at the home folder.
		s.expectRefusal(readFile("private/note.txt"), "policy.path")
		s.expectRefusal(readFile("~/private/note.txt"), "policy.path")
		s.expectRefusal(writeFile(w.path("public/link/new.txt")), "policy.path")
		s.expectRefusal(call("create_directory", arguments{"path": w.path("public/folder")}), "policy.")
		s.finish(readFile(note))

		for _, name := range []string{"private/new.txt", "public/folder"} {
			if _, err := os.Stat(w.path(name)); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("a refused call made %s: %v", name, err)
			}
		}
	})
}

// With no roots the same reads succeed, so the refusals above are the guard's work.
func TestFilesystemDefaultPolicy(t *testing.T) {
	withScriptClients(t, func(t *testing.T, connect connector) {
		w := newWorkspace(t)
		s := open(t, connect, w, "", npmServer(t, "server-filesystem", string(w))...)
		s.expect(step{Method: "tools/list"}, succeeded, "create_directory")
		for _, name := range outside {
			s.expect(readFile(w.path(name)), succeeded, privateText)
		}
		s.expect(readFile("private/note.txt"), succeeded, privateText)
		s.finish(readFile("~/private/note.txt"))
	})
}

func TestFilesystemLargeResult(t *testing.T) {
	withScriptClients(t, func(t *testing.T, connect connector) {
		// The server sends a file twice: as text and as structured content.
		const resultSize = 20 << 20
		var text strings.Builder
		for line := 1; text.Len() < resultSize/2; line++ {
			fmt.Fprintf(&text, "Line %d of a long file, in which no two lines are alike: %s", line, publicText)
		}
		w := newWorkspace(t)
		w.write(t, "public/large.txt", text.String())
		s := open(t, connect, w, filesystemPolicy, npmServer(t, "server-filesystem", string(w))...)

		// The Python client would otherwise list the tools itself, to check the result's schema.
		s.expectOnlyTools(filesystemTools...)
		got := s.expect(readFile(w.path("public/large.txt")), succeeded)
		if want := fmt.Sprintf("%x", sha256.Sum256([]byte(text.String()))); got.SHA256 != want {
			t.Error("the client did not get the file's text")
		}
		s.finish(readFile(w.path("public/note.txt")))
		if !slices.ContainsFunc(s.clientSide.read(t, toClient), func(m message) bool { return len(m.raw) >= resultSize }) {
			t.Errorf("no message had %d bytes", resultSize)
		}
	})
}
