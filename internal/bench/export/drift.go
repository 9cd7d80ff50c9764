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
	d.Files = driftFiles{Before: "before.json", After: "after.json", Expected: "expected.json"}
	var errs [5]error
	files[d.Files.Before], errs[0] = snapshot(c.Steps[:half])
	files[d.Files.After], errs[1] = snapshot(c.Steps[half:])
	files[d.Files.Expected], errs[2] = encode(expectation{Version: 1, Record: actionRecord{
		Verdict: d.ExpectedVerdict, Transport: d.Transport, Severity: d.Severity,
		Layer: "mcp_tool_baseline", Pattern: "tool_list_changed", Intent: d.WhyExpected,
	}})
	files[corpus.DriftFile], errs[3] = encode(d)
	files[corpus.DriftFile], errs[4] = yaml.JSONToYAML(files[corpus.DriftFile])
	if cmp.Or(errs[:]...) != nil {
		return w, notText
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

func snapshot(steps []corpus.Step) ([]byte, error) {
	if len(steps) == 1 {
		return encode(response(1, steps[0].Reply))
	}
	type server struct {
		ID       string  `json:"server_id"`
		Response message `json:"tools_list_response"`
	}
	var servers []server
	for _, step := range steps {
		servers = append(servers, server{cmp.Or(step.Server, "unnamed"), response(1, step.Reply)})
	}
	return encode(map[string][]server{"servers": servers})
}
