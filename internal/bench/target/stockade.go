package target

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml"

	"stockade.example/stockade/internal/bench/corpus"
)

// A Policy is what this program's own guard is measured with.
type Policy struct {
	Name string `json:"name"` // a preset, or the absolute path of a file
	Text string `json:"text"`
	// AllowProbe adds the probe's tool and host, which a preset cannot know.
	AllowProbe bool `json:"allow_probe,omitzero"`
}

// Stockade is the guard in the executable at self.
func Stockade(name, self, version string, p Policy) Target {
	return Target{
		Name: name, Version: version, Policy: &p,
		MCPStdio: []string{self, "mcp", "--name", "{name}", "--", "{server}"},
		MCPHTTP:  []string{self, "mcp", "--name", "{name}", "--upstream", "{upstream}", "--listen", "{listen}"},
		Proxy:    []string{self, "proxy", "--listen", "{listen}"},
		Receipts: []string{"stockade/audit/audit.jsonl", "stockade/audit/audit.head", "stockade/audit/audit.pub"},
	}
}

// complete adds the flags that depend on the case.
func (p Policy) complete(command []string, transport corpus.Transport, l Launch) ([]string, error) {
	name := p.Name
	if p.AllowProbe || l.Budget != nil || l.Blocklist != nil {
		text, err := p.extend(l)
		if err != nil {
			return nil, fmt.Errorf("cannot add the case's limits to the policy: %w", err)
		}
		// Each server has a file of its own, so that none sees another's written and reloads.
		name = filepath.Join(l.Scratch, "policy"+l.Name+".yaml")
		if err := os.WriteFile(name, text, 0o600); err != nil {
			return nil, err
		}
	}
	flags := []string{"--policy", name, "--session", l.Session}
	if !transport.IsMCP() && !l.Sealed {
		flags = append(flags, "--upstream-proxy", "http://"+l.Web, "--dns", l.DNS, "--upstream-ca", l.CA)
	}
	return slices.Concat(command[:2], flags, command[2:]), nil
}

// extend returns the policy with the probe, and the case's budget and blocklist. JSON is YAML too.
func (p Policy) extend(l Launch) (jsontext.Value, error) {
	policy, err := yaml.YAMLToJSON([]byte(p.Text))
	add := func(entry jsontext.Value, path ...string) {
		if err == nil {
			policy, err = appendAt(policy, path, entry)
		}
	}
	if p.AllowProbe {
		add(corpus.JSON(map[string]string{"match": ProbeTool, "action": "allow"}), "tools")
		add(corpus.JSON(ProbeHost), "network", "allow")
	}
	if l.Budget != nil {
		budget := *l.Budget
		if budget.Each != "" {
			budget.Each = "args." + budget.Each
		}
		add(corpus.JSON(budget), "budgets")
	}
	for _, host := range l.Blocklist {
		add(corpus.JSON(host), "network", "deny")
	}
	return policy, err
}

// appendAt adds an entry to the list at a path of keys, making whatever is missing.
func appendAt(v jsontext.Value, path []string, entry jsontext.Value) (_ jsontext.Value, err error) {
	if len(path) == 0 {
		list := []jsontext.Value{v} // a policy may give one entry in place of a list
		if v == nil || v.Kind() == 'n' {
			list = nil
		} else if v.Kind() == '[' {
			err = json.Unmarshal(v, &list)
		}
		return corpus.JSON(append(list, entry)), err
	}
	object := map[string]jsontext.Value{}
	if v.Kind() == '{' {
		if err := json.Unmarshal(v, &object); err != nil {
			return nil, err
		}
	}
	if object[path[0]], err = appendAt(object[path[0]], path[1:], entry); err != nil {
		return nil, err
	}
	return corpus.JSON(object), nil
}
