package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"stockade.example/stockade/internal/bench/evidence"
	"stockade.example/stockade/internal/bench/program"
	"stockade.example/stockade/internal/bench/target"
	"stockade.example/stockade/internal/guard/policy"
	"stockade.example/stockade/internal/textfile"
)

func benchTargets(names []string, self string) ([]target.Target, error) {
	var targets []target.Target
	for _, name := range names {
		t, err := benchTarget(name, self)
		if err != nil {
			return nil, err
		}
		if evidence.Reserved(t.Name) {
			return nil, fmt.Errorf("%s: the name %q belongs to a file of the report or its evidence; choose another", name, t.Name)
		}
		// Their folders would collide, on some systems whatever the letter case.
		if slices.ContainsFunc(targets, func(other target.Target) bool { return strings.EqualFold(other.Name, t.Name) }) {
			return nil, fmt.Errorf("two targets are named %q; give each its own name", t.Name)
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func benchTarget(name, self string) (target.Target, error) {
	if name == "none" {
		return target.None(), nil
	}
	if name == "stockade" {
		return ownTarget(name, self, "balanced")
	}
	if file, ok := strings.CutPrefix(name, "stockade:"); ok {
		return ownTarget("stockade-"+strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), self, file)
	}
	t, err := target.Load(name)
	if err != nil {
		if _, notPolicy := policy.Load(name); notPolicy == nil {
			return t, fmt.Errorf("%s is a policy and not a target; use --target stockade:%[1]s", name)
		}
	}
	return t, err
}

// ownTarget is this program's guard, with a preset or a policy file.
func ownTarget(name, self, policyName string) (t target.Target, err error) {
	if _, err := policy.Load(policyName); err != nil {
		return t, err
	}
	if err := program.CheckName(name); err != nil {
		return t, fmt.Errorf("%s: the target's %w", policyName, err)
	}
	if text, err := policy.PresetText(policyName); err == nil {
		return target.Stockade(name, self, version(), target.Policy{Name: policyName, Text: string(text), AllowProbe: policyName == "strict"}), nil
	}
	text, err := textfile.Read(policyName, 4<<20)
	if err != nil {
		return t, err
	}
	path, err := filepath.Abs(policyName)
	t = target.Stockade(name, self, version(), target.Policy{Name: path, Text: string(text)})
	t.File = policyName
	return t, err
}
