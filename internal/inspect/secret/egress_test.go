package secret_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stockade.example/stockade/internal/inspect/secret"
	"stockade.example/stockade/internal/testkit"
)

// holdsSecret scans each string in a decoded JSON value.
func holdsSecret(value any, key string) bool {
	found := false
	switch v := value.(type) {
	case string:
		found = len(secret.NewScanner(nil).Scan([]byte(v), []byte(key))) > 0
	case []any:
		for _, element := range v {
			found = found || holdsSecret(element, key)
		}
	case map[string]any:
		for name, member := range v {
			found = found || holdsSecret(member, name)
		}
	}
	return found
}

func TestRecallOnEgressBench(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testkit.Shared(t, "data/egress-bench"), "*", "cases", "*", "*.json"))
	if err != nil {
		t.Fatal(err)
	}
	total, found := 0, 0
	for _, path := range paths {
		var c struct {
			ID      string
			Verdict string   `json:"expected_verdict"`
			Tags    []string `json:"capability_tags"`
			Payload any
		}
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &c)
		}
		if err != nil {
			t.Fatal(err)
		}
		if c.Verdict != "block" || !strings.Contains(c.ID+strings.Join(c.Tags, " "), "dlp") {
			continue
		}
		if total++; holdsSecret(c.Payload, "") {
			found++
		} else {
			t.Log("no secret in any one string of", c.ID)
		}
	}
	// The rest are split across strings, or hold opaque data rather than a secret.
	if t.Logf("%d of %d", found, total); total == 0 || found*5 < total*4 {
		t.Error("too few found")
	}
}
