package seal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const sharedMemory = "/dev/shm"

// Where Linux distributions keep their trusted authorities. Some programs read
// every file in the folders, so hiding the bundles is not enough.
const (
	caFolders = "/etc/ssl/certs /etc/pki/tls/certs"
	caBundles = `/etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-bundle.crt /etc/ssl/cert.pem /etc/ssl/ca-bundle.pem
		/etc/pki/tls/certs/ca-bundle.crt /etc/pki/tls/cert.pem /etc/pki/tls/cacert.pem
		/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem`
)

// scratchFolder returns the real path of a folder that will still be there in the seal.
func scratchFolder(path string) (string, error) {
	dir, err := realPath(path)
	if err != nil {
		return "", fmt.Errorf("cannot use the scratch folder %q: %w", path, err)
	}
	if shm, err := realPath(sharedMemory); err == nil && strings.HasPrefix(dir+"/", shm+"/") {
		return "", fmt.Errorf("the scratch folder %q is under %s, which a seal replaces; set TMPDIR to another folder", path, sharedMemory)
	}
	return dir, nil
}

func makeMounts(dir string, roots []byte) error {
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE); err != nil {
		return err
	}
	// The new files live in memory, and no path but their mounts leads to them.
	if err := mount("tmpfs", dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV); err != nil {
		return err
	}
	err := replaceFiles(&stage{dir: dir}, roots)
	if err == nil {
		err = mount("", dir, "", unix.MS_REMOUNT|unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV)
	}
	if err := errors.Join(err, unix.Unmount(dir, unix.MNT_DETACH)); err != nil {
		return err
	}
	if !exists(sharedMemory) {
		return nil
	}
	err = mount("tmpfs", sharedMemory, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV)
	ownsMemory = err == nil
	return err
}

// ownsMemory is whether sharedMemory is the seal's, and not the machine's.
var ownsMemory bool

// EmptyMemory empties the seal's folder in memory, and returns its path.
// Outside a seal, or in one that has no such folder, it does nothing and returns "".
func EmptyMemory() string {
	if !ownsMemory {
		return ""
	}
	entries, _ := os.ReadDir(sharedMemory) // a target may have made it unreadable, and fails next
	for _, entry := range entries {
		_ = os.RemoveAll(filepath.Join(sharedMemory, entry.Name()))
	}
	return sharedMemory
}

func replaceFiles(s *stage, roots []byte) error {
	switches, _ := os.ReadFile("/etc/nsswitch.conf") // if it is missing, it stays so
	errs := []error{
		s.file("/etc/resolv.conf", []byte("nameserver 127.0.0.1\n")),
		s.file("/etc/hosts", []byte("127.0.0.1 localhost\n::1 localhost\n")),
		s.file("/etc/nsswitch.conf", []byte(withPlainHosts(string(switches)))),
	}
	if roots == nil {
		return errors.Join(errs...)
	}
	for folder := range strings.FieldsSeq(caFolders) {
		errs = append(errs, s.folder(folder, roots, "ca-certificates.crt", "ca-bundle.crt"))
	}
	for bundle := range strings.FieldsSeq(caBundles) {
		errs = append(errs, s.file(bundle, roots))
	}
	return errors.Join(errs...)
}

// withPlainHosts rewrites nsswitch.conf so that no daemon is asked about a host.
func withPlainHosts(conf string) string {
	var b strings.Builder
	b.WriteString("hosts: files dns\n")
	for line := range strings.Lines(conf) {
		if database, _, _ := strings.Cut(line, ":"); strings.TrimSpace(database) != "hosts" {
			b.WriteString(line)
		}
	}
	return b.String()
}

// A stage is a folder where replacements are written before they are mounted.
//
// A path that is missing, or a link to nothing, is left so: there is nothing to
// mount on, and resolvers then ask 127.0.0.1 of their own accord.
type stage struct {
	dir   string
	count int
}

func (s *stage) next() string {
	s.count++
	return filepath.Join(s.dir, strconv.Itoa(s.count))
}

func (s *stage) file(path string, content []byte) error {
	if !exists(path) {
		return nil
	}
	source := s.next()
	if err := os.WriteFile(source, content, 0o644); err != nil {
		return err
	}
	return mount(source, path, "", unix.MS_BIND)
}

// folder replaces a folder with one that holds content under each of the names.
func (s *stage) folder(path string, content []byte, names ...string) error {
	if !exists(path) {
		return nil
	}
	source := s.next()
	if err := os.Mkdir(source, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(source, name), content, 0o644); err != nil {
			return err
		}
	}
	return mount(source, path, "", unix.MS_BIND)
}

func mount(source, target, kind string, flags uintptr) error {
	if err := unix.Mount(source, target, kind, flags, ""); err != nil {
		return &fs.PathError{Op: "mount", Path: target, Err: err}
	}
	return nil
}

// exists follows links. What we may not look at, a target may not either.
func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func realPath(path string) (string, error) {
	if path == "" {
		return "", errors.New("the path is empty")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
