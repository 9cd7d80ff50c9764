package policy

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"stockade.example/stockade/internal/textfile"
)

// Version is the version of the policy format.
const Version = 1

// DefaultPreset applies when no policy is named.
const DefaultPreset = "balanced"

const (
	defaultMessageBytes = 64 << 20
	defaultBodyBytes    = 8 << 20
	leastMessageBytes   = 1 << 10
	mostMessageBytes    = 1 << 30
)

//go:embed presets
var presets embed.FS

// Starter is a short commented policy to begin from.
//
//go:embed starter.yaml
var Starter []byte

// Schema is a JSON Schema of the file, for editors. Load checks more than it can.
//
//go:embed schema.json
var Schema []byte

type policyFile struct {
	Version    *int                    `yaml:"version"`
	Default    Action                  `yaml:"default"`
	Observe    bool                    `yaml:"observe"`
	Tools      []ruleFile              `yaml:"tools"`
	Network    networkFile             `yaml:"network"`
	Manifests  map[string]manifestFile `yaml:"manifests"`
	Inspection Inspection              `yaml:"inspection"`
	Injection  injectionFile           `yaml:"injection"`
	Exemptions []exemptionFile         `yaml:"exemptions"`
	Flows      flowsFile               `yaml:"flows"`
	Pins       Pins                    `yaml:"pins"`
	Budgets    []budgetFile            `yaml:"budgets"`
	Review     reviewFile              `yaml:"review"`
	Limits     struct {
		MessageBytes *int `yaml:"message_bytes"`
		BodyBytes    *int `yaml:"body_bytes"`
	} `yaml:"limits"`
}

// stringList is one string or a list of them.
type stringList []string

func (l *stringList) UnmarshalYAML(decode func(any) error) error {
	var one string
	if decode(&one) == nil {
		*l = stringList{one}
		return nil
	}
	return decode((*[]string)(l))
}

// IsPreset reports whether name is a preset's, and so not a path.
func IsPreset(name string) bool {
	_, err := fs.Stat(presets, "presets/"+name+".yaml")
	return err == nil
}

// PresetText returns a preset as a policy file.
func PresetText(name string) ([]byte, error) { return presets.ReadFile("presets/" + name + ".yaml") }

// Load reads a preset by name, or else a policy file.
func Load(name string) (*Policy, error) {
	doc, err := read(name)
	if err != nil {
		return nil, err
	}
	return load(name, doc)
}

// Parse is Load for a file that is not saved yet.
func Parse(name string, text []byte) (*Policy, error) {
	doc, err := textfile.ParseYAML(name, text)
	if err != nil {
		return nil, err
	}
	return load(name, doc)
}

func load(name string, doc *textfile.YAML) (*Policy, error) {
	dir, err := filepath.Abs(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	if err := doc.CheckVersion(Version); err != nil {
		return nil, err
	}
	var file policyFile
	if err := textfile.Decode(doc, &file); err != nil {
		return nil, err
	}
	l := &loader{doc: doc, dir: dir}
	p := l.policy(file)
	if len(l.errs) > 0 {
		return nil, errors.Join(l.errs...)
	}
	if p.Name, p.Files = name, l.files; !IsPreset(name) {
		p.Files = append(p.Files, filepath.Join(dir, filepath.Base(name)))
	}
	return p, nil
}

func read(name string) (*textfile.YAML, error) {
	if data, err := PresetText(name); err == nil {
		return textfile.ParseYAML(name, data)
	}
	doc, err := textfile.ReadYAML(name)
	if errors.Is(err, fs.ErrNotExist) {
		// A client starts its servers in a folder that the user may not know.
		where, _ := filepath.Abs(name)
		return nil, fmt.Errorf("no policy %q: there is no file %s\nname a file, or the preset observe, balanced or strict; 'stockade policy init' writes a file", name, cmp.Or(where, name))
	}
	if err == nil {
		return doc, nil
	}
	if info, statErr := os.Stat(name); statErr == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return nil, fmt.Errorf("%w\na shell's > empties a file before its command runs; if 'stockade policy learn' wrote this one, run it again", err)
	}
	if strings.Contains(err.Error(), "already defined at") { // the parser has no type for it
		return nil, fmt.Errorf("%w\nkeep the first of the two keys, and move the entries of the second under it", err)
	}
	return nil, err
}

// A loader gathers every fault in a file, so that one run shows them all.
type loader struct {
	doc   *textfile.YAML
	dir   string // where relative roots start
	errs  []error
	files []string // that the policy is made of
}

// check records err, if there is one, against a key such as "tools[2].when".
func (l *loader) check(key string, err error) {
	if err != nil {
		l.errs = append(l.errs, fmt.Errorf("%s: %s: %w", l.doc.Place("$."+key), key, err))
	}
}

// label names an entry for messages, as in "tools[2] (policy.yaml:14)".
func (l *loader) label(key string) string { return fmt.Sprintf("%s (%s)", key, l.doc.Place("$."+key)) }

// written reports whether the file has the key at all, even with no value.
func (l *loader) written(key string) bool { return l.doc.Line("$."+key) > 0 }

// filled refuses a key that is written and empty, which must not quietly widen what it limits.
func (l *loader) filled(key string, size int) {
	if size == 0 && l.written(key) {
		l.check(key, errors.New("is empty; fill it in or remove the key"))
	}
}

func (l *loader) size(key string, given *int, otherwise int) int {
	if given == nil {
		return otherwise
	}
	if *given < leastMessageBytes || *given > mostMessageBytes {
		l.check(key, fmt.Errorf("must be from %d to %d", leastMessageBytes, mostMessageBytes))
	}
	return *given
}

func (l *loader) policy(file policyFile) *Policy {
	if file.Version == nil {
		l.check("version", fmt.Errorf("missing; start the file with \"version: %d\"", Version))
	}
	p := &Policy{Observe: file.Observe, fallback: cmp.Or(file.Default, Deny)}
	l.check("default", p.fallback.validate())
	p.MessageBytes = l.size("limits.message_bytes", file.Limits.MessageBytes, defaultMessageBytes)
	p.BodyBytes = l.size("limits.body_bytes", file.Limits.BodyBytes, min(defaultBodyBytes, p.MessageBytes))
	for i, r := range file.Tools {
		p.rules = append(p.rules, l.rule(fmt.Sprintf("tools[%d]", i), r))
	}
	p.network = l.network(file.Network)
	p.manifests = l.manifests(file.Manifests)
	p.Inspection = l.inspection(file.Inspection)
	p.Injection = l.injection(file.Injection)
	for i, x := range file.Exemptions {
		p.exemptions = append(p.exemptions, l.exemption(fmt.Sprintf("exemptions[%d]", i), x))
	}
	p.Flows = l.flows(file.Flows)
	p.Pins = l.pins(file.Pins)
	for i, b := range file.Budgets {
		p.Budgets = append(p.Budgets, l.budget(fmt.Sprintf("budgets[%d]", i), b, p.Budgets))
	}
	p.ReviewLife = l.reviewLife(file.Review)
	p.Warnings = p.warnings()
	p.Settings = l.settings(p, file)
	return p
}
