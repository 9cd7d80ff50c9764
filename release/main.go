// Release builds Stockade's archives and their checksums. One commit, with one
// version of Go and of Zig, gives the same bytes in any folder.
//
//	go run ./release [-out DIR] [OS/ARCH]...
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const checksumsFile = "SHA256SUMS"

func main() {
	out := flag.String("out", "dist", "write the archives and "+checksumsFile+" to `DIR`")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./release [-out DIR] [OS/ARCH]...\n\nThe targets are, by default, all of %v.\n\n", targets)
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(".", *out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// run builds the named targets, or all, from the module that holds dir.
func run(dir, out string, names []string) error {
	chosen, err := chooseTargets(names)
	if err != nil {
		return err
	}
	zig, err := findZig()
	if err != nil {
		return err
	}
	root, err := goTool(dir, []string{"GOWORK=off"}, "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, t := range chosen {
		fmt.Fprintln(os.Stderr, "building", t)
		a, err := build(t, root, zig)
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		if strings.HasSuffix(a.version, "+dirty") {
			fmt.Fprintln(os.Stderr, "warning: the clone has changes that are not committed, so nobody can build this again")
		}
		if err := save(out, a); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, a.name))
	}
	return nil
}

func chooseTargets(names []string) (chosen []target, _ error) {
	if len(names) == 0 {
		return targets, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(targets, func(t target) bool { return t.String() == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no target %q; choose from %v, after any flag", name, targets)
		}
		chosen = append(chosen, targets[i])
	}
	return chosen, nil
}

func build(t target, root, zig string) (archive, error) {
	scratch, err := os.MkdirTemp("", "stockade-release")
	if err != nil {
		return archive{}, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // a temporary folder
	notices, err := goNotices(root, t.environ())
	if err != nil {
		return archive{}, err
	}
	binary, err := compile(t, root, scratch)
	if err != nil {
		return archive{}, err
	}
	return pack(t, root, binary, append(notices, zigNotices(zig, t)...))
}

// save writes an archive, and lists it with the others of its version, which an earlier run may have built.
func save(out string, a archive) error {
	if err := os.WriteFile(filepath.Join(out, a.name), a.data, 0o644); err != nil {
		return err
	}
	files, err := os.ReadDir(out)
	if err != nil {
		return err
	}
	var sums []byte
	for _, f := range files {
		if !strings.HasPrefix(f.Name(), namePrefix(a.version)) || f.IsDir() {
			continue
		}
		data, err := os.ReadFile(filepath.Join(out, f.Name()))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), f.Name())
	}
	return os.WriteFile(filepath.Join(out, checksumsFile), sums, 0o644)
}
