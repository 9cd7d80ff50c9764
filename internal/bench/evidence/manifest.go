package evidence

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"stockade.example/stockade/internal/bench/program"
)

const (
	manifestFormat  = "stockade-bench-run"
	manifestVersion = 1
	maxManifest     = 256 << 20
)

type manifest struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Number  int    `json:"run"` // counts a folder's runs, from 1
	Origin
	Cases int `json:"cases"`
	// Verified is set if the run was complete, and its scores followed from its files.
	Verified bool  `json:"verified"`
	Previous *link `json:"previous"`
	// VerifiedBefore is the newest verified run before this one. With it, a signature covers the pointer too.
	VerifiedBefore *link             `json:"verified_before"`
	Key            ed25519.PublicKey `json:"public_key,omitzero"`
	// Others are the user's own files and folders, which were there already.
	Others []string          `json:"others,omitempty"`
	Files  map[string]Digest `json:"files"`
}

// A link names a run of the same folder.
type link struct {
	Number int    `json:"run"`
	SHA256 Digest `json:"manifest_sha256"`
}

// A record is a run as it lies in a folder.
type record struct {
	manifest
	dir  string
	text []byte // of the manifest
}

func (r *record) link() *link { return &link{r.Number, digestOf(r.text)} }

// latestVerified is nil if the folder has had no verified run.
func (r *record) latestVerified() *link {
	if r.Verified {
		return r.link()
	}
	return r.VerifiedBefore
}

// earlierPath is where a run lies once there is a newer one.
func earlierPath(number int) string { return path.Join(earlierDir, fmt.Sprintf("%06d", number)) }

// errNewer is not a sign of damage.
var errNewer = errors.New("a newer Stockade wrote it")

func openRecord(dir string) (*record, error) {
	r := &record{dir: dir}
	var err error
	if r.text, err = readFile(r.path(manifestFile), maxManifest); err != nil {
		return nil, err
	}
	if r.manifest, err = parseManifest(r.text); err != nil {
		return nil, fmt.Errorf("%s: %w", r.path(manifestFile), err)
	}
	return r, nil
}

// Holds reports whether dir is the folder of a run, whose files must stay as its manifest lists them.
func Holds(dir string) bool {
	_, err := openRecord(dir)
	return err == nil || errors.Is(err, errNewer)
}

func parseManifest(text []byte) (m manifest, err error) {
	var head struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	if json.Unmarshal(text, &head) != nil || head.Format != manifestFormat || head.Version < 1 {
		return m, errors.New("it is not the manifest of a run")
	} else if head.Version > manifestVersion {
		return m, fmt.Errorf("%w: its version is %d, and this release reads %d; upgrade Stockade", errNewer, head.Version, manifestVersion)
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return m, err
	}
	return m, m.check()
}

func (m manifest) check() error {
	switch {
	case m.Number < 1 || m.Cases < 1 || len(m.Targets) == 0:
		return errors.New("it needs a run number, cases and targets")
	case (m.Previous == nil) != (m.Number == 1), m.Previous != nil && m.Previous.Number != m.Number-1:
		return fmt.Errorf("run %d does not link to the run before it", m.Number)
	case m.Key != nil && len(m.Key) != ed25519.PublicKeySize:
		return errors.New("public_key is not an Ed25519 key")
	}
	for i, t := range m.Targets {
		if err := program.CheckName(t.Name); err != nil {
			return fmt.Errorf("a target's %w", err)
		}
		if slices.ContainsFunc(m.Targets[:i], func(other TargetID) bool { return other.Name == t.Name }) {
			return fmt.Errorf("two targets are named %q", t.Name)
		}
	}
	for name := range m.Files {
		if !fs.ValidPath(name) || name == "." || !filepath.IsLocal(filepath.FromSlash(name)) {
			return fmt.Errorf("it lists %q, which is not a file within the folder", name)
		}
	}
	return nil
}

// A pointer is the content of latest-verified.json. Its names are agent-egress-bench's.
type pointer struct {
	SchemaVersion int    `json:"schema_version"`
	Status        string `json:"status"`
	Number        int    `json:"run"`
	Path          string `json:"record_path"`
	ManifestPath  string `json:"record_manifest_path"`
	SHA256        Digest `json:"record_manifest_sha256"`
}

// pointer returns the pointer of a folder whose newest run is r, or the zero value if it has none.
func (r *record) pointer() pointer {
	to := r.latestVerified()
	if to == nil {
		return pointer{}
	}
	dir := "."
	if !r.Verified {
		dir = earlierPath(to.Number)
	}
	return pointer{1, "verified", to.Number, dir, path.Join(dir, manifestFile), to.SHA256}
}
