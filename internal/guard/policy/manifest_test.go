package policy

import (
	"fmt"
	"testing"

	"stockade.example/stockade/internal/strictjson"
)

func summary(m Manifest) string {
	return fmt.Sprintf("%d %v read-only=%t outward=%t", m.Impact, m.DataClasses, m.ReadOnly, m.Outward())
}

func TestManifests(t *testing.T) {
	p := mustLoad(t, t.TempDir(), `manifests: {"vault_*": {data_classes: [local_path], impact: 2}, vault_sync: {data_classes: [egress]}}`)
	for _, c := range []struct{ tool, properties, annotations, want string }{
		{"calculator.add", ``, ``, "0 [none] read-only=true outward=false"},
		{"web_search", ``, ``, "1 [public network] read-only=true outward=true"},
		{"readTextFile", ``, ``, "2 [local_path] read-only=true outward=false"},
		{"write_file", ``, ``, "3 [local_path] read-only=false outward=false"},
		{"git_commit", ``, ``, "3 [local_path] read-only=false outward=false"},
		{"git_push", ``, ``, "3 [network egress] read-only=false outward=true"},
		{"get_env", ``, ``, "2 [environment] read-only=true outward=false"},
		{"run_command", ``, ``, "4 [execution] read-only=false outward=false"},
		{"add_contact", ``, ``, "3 [] read-only=false outward=true"},
		{"box_write_file", ``, ``, "3 [] read-only=false outward=true"},
		{"create_or_update_file", `"owner":{},"path":{}`, ``, "3 [local_path network] read-only=false outward=true"},
		{"helper", `"command":{}`, ``, "4 [execution] read-only=false outward=true"},
		{"vault_get", ``, ``, "2 [local_path] read-only=false outward=false"},
		{"vault_sync", ``, ``, "3 [egress] read-only=false outward=true"},
		// Annotations raise and never lower.
		{"shell.exec", ``, `{"readOnlyHint":true,"destructiveHint":false}`, "4 [execution] read-only=false outward=false"},
		{"fetch", ``, `{"openWorldHint":false}`, "3 [network] read-only=true outward=true"},
		{"read_file", ``, `{"destructiveHint":true}`, "3 [local_path] read-only=false outward=false"},
		{"vault_get", ``, `{"openWorldHint":true}`, "3 [local_path network] read-only=false outward=true"},
	} {
		claims := ReadClaims(strictjson.Value(`{"properties":{`+c.properties+`}}`), strictjson.Value(c.annotations))
		if got := summary(p.Manifest(Call{Tool: c.tool}, claims)); got != c.want {
			t.Errorf("%s %s %s: got %s, want %s", c.tool, c.properties, c.annotations, got, c.want)
		}
	}
}
