package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPinSettings(t *testing.T) {
	for preset, want := range map[string]Pins{"balanced": {Deny, Warn}, "strict": {Deny, Deny}} {
		if p, err := Load(preset); err != nil || p.Pins != want {
			t.Errorf("%s: want %v, got %+v, %v", preset, want, p, err)
		}
	}
	path := filepath.Join(t.TempDir(), "p.yaml")
	if err := os.WriteFile(path, []byte("version: 1\npins: {changed: review}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "pins.changed: must be allow, warn or deny") {
		t.Errorf("got %v", err)
	}
}
