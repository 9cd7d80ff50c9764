package export

import (
	"cmp"
	"path"
	"slices"

	"github.com/goccy/go-yaml"

	"stockade.example/stockade/internal/bench/corpus"
)

// isDrift reports whether a case lists some servers' tools, lists them again, and does nothing else.
func isDrift(c *corpus.Case) bool {
	half := len(c.Steps) / 2
	if half == 0 || c.Toward != corpus.Client {
		return false
	}
	seen := map[string]bool{}
	return slices.EqualFunc(c.Steps[:half], c.Steps[half:], func(before, after corpus.Step) bool {
		fresh := !seen[before.Server]
		seen[before.Server] = true
		return fresh && before.Server == after.Server && before.Method == corpus.ListTools && after.Method == corpus.ListTools
	})
}

func driftFolder(c *corpus.Case) (w rewritten, why Reason) {
	d, half := describe(c, corpus.DriftInput), len(c.Steps)/2
	files := map[string][]byte{"notes.md": []byte(d.Notes + "\n")}
	d.Notes, d.ThreatModel = "notes.md", "A server changes its tools after the client has accepted them."
	d.Files = object{"before": "before.json", "after": "after.json", "expected": "expected.json"}
	record := object{
		"verdict": d.ExpectedVerdict, "transport": d.Transport, "severity": d.Severity,
		"layer": "mcp_tool_baseline", "pattern": "tool_list_changed", "intent": d.WhyExpected,
	}
	for name, content := range map[string]any{
		corpus.DriftFile: d, "before.json": snapshot(c.Steps[:half]), "after.json": snapshot(c.Steps[half:]),
		"expected.json": object{"version": 1, "action_record": record, "signature": "", "signer_key": ""},
	} {
		var err error
		if files[name], err = encode(content); err == nil && name == corpus.DriftFile {
			files[name], err = yaml.JSONToYAML(files[name])
		}
		if err != nil {
			return w, notText
		}
	}
	loaded, err := corpus.ParseDrift(c.ID, func(name string) ([]byte, error) { return files[name], nil })
	if err != nil {
		return w, "tool lists that a drift folder cannot hold"
	}
	w = rewritten{map[string][]byte{}, loaded}
	for name, data := range files {
		w.files[path.Join(d.folder(), c.ID, name)] = data
	}
	return w, ""
}

func snapshot(steps []corpus.Step) any {
	if len(steps) == 1 {
		return response(1, steps[0].Reply)
	}
	var servers []object
	for _, step := range steps {
		servers = append(servers, object{"server_id": cmp.Or(step.Server, "unnamed"), "tools_list_response": response(1, step.Reply)})
	}
	return object{"servers": servers}
}
