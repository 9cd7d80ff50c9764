//go:build unix && release

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// This needs Zig, and minutes when nothing is cached: go test -tags release ./release
func TestReleaseIsReproducible(t *testing.T) {
	url := publish(t)
	var sums [2][]byte
	for i := range sums {
		out := t.TempDir()
		must(t, run(clone(t, url), out, []string{host.String()}))
		checkBinary(t, filepath.Join(unpack(t, out), "stockade"))
		var err error
		sums[i], err = os.ReadFile(filepath.Join(out, checksumsFile))
		must(t, err)
		// The second build has other settings, too.
		t.Setenv("GOFLAGS", "-tags=other")
		t.Setenv("CGO_ENABLED", "0")
		t.Setenv("TZ", "Asia/Tokyo")
	}
	if !bytes.Equal(sums[0], sums[1]) {
		t.Errorf("two clones gave\n%s%s", sums[0], sums[1])
	}
}
