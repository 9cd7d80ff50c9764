package secret

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

var updateRules = flag.Bool("update-rules", false, "copy the rules of the gitleaks release in go.mod")

func TestTheRulesAreThoseOfGitleaks(t *testing.T) {
	var file struct{ Rules []gitleaksRule }
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &file); err != nil {
		t.Fatal(err)
	}
	if *updateRules {
		copyRules(t, file.Rules)
	} else if !reflect.DeepEqual(file.Rules, gitleaksRules) {
		t.Error("gitleaks_rules.go is not that of the release in go.mod; run go generate")
	}
}

func copyRules(t *testing.T, rules []gitleaksRule) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/zricethezav/gitleaks/v8").Output()
	if err != nil {
		t.Fatal(err)
	}
	licence, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "LICENSE"))
	if err != nil {
		t.Fatal(err)
	}
	source := fmt.Appendf(nil, "// Code generated from the rules of gitleaks by go generate. DO NOT EDIT.\n\n/*\n%s*/\n\npackage secret\n\n", licence)
	source = append(source, "var gitleaksRules = []gitleaksRule{\n"...)
	for _, r := range rules {
		source = fmt.Appendf(source, "\t{%q, %q, %q, %#v, %v, %d},\n", r.ID, r.Regex, r.Path, r.Keywords, r.Entropy, r.SecretGroup)
	}
	if err := os.WriteFile("gitleaks_rules.go", append(source, "}\n"...), 0o600); err != nil {
		t.Fatal(err)
	}
}
