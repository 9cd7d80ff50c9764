package guard

import (
	"fmt"

	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/inspect/secret"
)

// maxFindings bounds a decision's size.
const maxFindings = 20

// inspectOutbound looks for secrets in what the agent is sending.
func inspectOutbound(e Event, m policy.Manifest, d *Decision) {
	local := e.Kind == ToolCall && !m.Outward() && !m.Has(policy.Execution)
	for leaf := range e.Content.Leaves() {
		for _, f := range secret.Scan(leaf.Bytes()) {
			if len(d.Findings) == maxFindings {
				return
			}
			path := leaf.Path(e.Root)
			d.Findings = append(d.Findings, Finding{f.Class, f.Rule, path, f.Score})
			if local {
				d.raise(Warn, f.Rule, fmt.Sprintf("a secret in %s is passed to a local tool", path), "")
				continue
			}
			d.raise(Deny, f.Rule, fmt.Sprintf("a secret in %s could leave this machine", path),
				fmt.Sprintf("leave the secret out or, if the tool is local, declare it: manifests: {%q: {data_classes: [local_path]}}", e.Tool))
		}
	}
}
