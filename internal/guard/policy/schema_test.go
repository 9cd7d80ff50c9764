package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/xeipuuv/gojsonschema"
)

type schemaNode struct {
	Ref                  string `json:"$ref"`
	Description          string
	Type                 any
	Enum                 []string
	Default              any
	Properties           map[string]*schemaNode
	Definitions          map[string]*schemaNode
	Items                *schemaNode
	AdditionalProperties json.RawMessage
}

// eachKey walks the schema beside the Go types, and fails where they part.
func eachKey(t *testing.T, visit func(path string, n *schemaNode)) {
	var root schemaNode
	if err := json.Unmarshal(Schema, &root); err != nil {
		t.Fatal(err)
	}
	jsonTypes := map[reflect.Kind]string{
		reflect.Struct: "object", reflect.Map: "object", reflect.Slice: "array", reflect.String: "string",
		reflect.Bool: "boolean", reflect.Int: "integer", reflect.Float64: "number",
	}
	var walk func(path string, typ reflect.Type, n *schemaNode)
	walk = func(path string, typ reflect.Type, n *schemaNode) {
		if n == nil {
			t.Errorf("the schema lacks %s", path)
			return
		}
		if n.Ref != "" {
			n = root.Definitions[filepath.Base(n.Ref)]
		}
		if typ.Kind() == reflect.Pointer {
			typ = typ.Elem()
		}
		if types := fmt.Sprint(n.Type); n.Enum == nil && path != ".version" && !strings.Contains(types, jsonTypes[typ.Kind()]) {
			t.Errorf("%s is a %s, and the schema says %s", path, typ, types)
		}
		switch typ.Kind() {
		case reflect.Struct:
			extra := maps.Clone(n.Properties)
			for field := range typ.Fields() {
				key := field.Tag.Get("yaml")
				if walk(path+"."+key, field.Type, extra[key]); extra[key] != nil {
					visit(path+"."+key, extra[key])
				}
				delete(extra, key)
			}
			if len(extra) > 0 || string(n.AdditionalProperties) != "false" {
				t.Errorf("%s: the schema takes keys that the loader does not: %v", path, slices.Collect(maps.Keys(extra)))
			}
		case reflect.Slice:
			walk(path+"[]", typ.Elem(), n.Items)
		case reflect.Map:
			var values *schemaNode
			_ = json.Unmarshal(n.AdditionalProperties, &values) // walk reports it
			walk(path+".*", typ.Elem(), values)
		}
	}
	walk("", reflect.TypeFor[policyFile](), &root)
}

func TestSchemaFollowsTheLoader(t *testing.T) {
	with := func(path string, value any) (*Policy, error) {
		text := fmt.Sprint(value)
		for _, key := range slices.Backward(strings.Split(path, ".")[1:]) {
			text = fmt.Sprintf("{%s: %s}", key, text)
		}
		text = strings.Replace(text, "tools[]: {action: "+fmt.Sprint(value)+"}", "tools: [{match: a, action: "+fmt.Sprint(value)+"}]", 1)
		return Parse("p", []byte("{version: 1, "+text[1:]))
	}
	bare, _ := Parse("p", []byte("version: 1"))
	eachKey(t, func(path string, n *schemaNode) {
		if n.Description == "" {
			t.Errorf("%s has no description", path)
		}
		for _, action := range []string{"allow", "warn", "redact", "review", "deny"} {
			if _, err := with(path, action); n.Enum != nil && slices.Contains(n.Enum, action) != (err == nil) {
				t.Errorf("%s: %s: the schema has %v, and the loader says %v", path, action, n.Enum, err)
			}
		}
		if number, ok := n.Default.(float64); ok {
			n.Default = int(number)
		}
		if p, err := with(path, n.Default); n.Default != nil && (err != nil || !reflect.DeepEqual(p, bare)) {
			t.Errorf("%s: %v is not the default: %v", path, n.Default, err)
		}
		if path == ".manifests.*.data_classes" && fmt.Sprint(n.Items.Enum) != fmt.Sprint(dataClasses) {
			t.Errorf("data classes: %v, want %v", n.Items.Enum, dataClasses)
		}
	})
}

func schemaFaults(t *testing.T, schema *gojsonschema.Schema, text string) []gojsonschema.ResultError {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	result, err := schema.Validate(gojsonschema.NewBytesLoader(data))
	if err != nil {
		t.Fatal(err)
	}
	return result.Errors()
}

// writtenPolicies returns the starter, the presets, the examples, and each block in the manual that starts with a policy's key.
func writtenPolicies(t *testing.T) []string {
	var texts []string
	block := regexp.MustCompile("(?s)```yaml\n(.*?)```")
	startsPolicy := regexp.MustCompile(`\A(#.*\n)*(version: 1\n)?\n*(#.*\n)*(default|observe|tools|network|manifests|inspection|injection|exemptions|flows|pins|budgets|review|limits):`)
	for _, pattern := range []string{"starter.yaml", "presets/*", "../../../examples/*.yaml", "../../../*.md", "../../../docs/*.md"} {
		files, _ := filepath.Glob(pattern) // the count is checked below
		for _, file := range files {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if filepath.Ext(file) == ".yaml" && filepath.Base(file) != "scenarios.yaml" {
				texts = append(texts, string(data))
			}
			for _, m := range block.FindAllStringSubmatch(string(data), -1) {
				if startsPolicy.MatchString(m[1]) {
					texts = append(texts, "version: 1\n"+strings.Replace(m[1], "version: 1\n", "", 1))
				}
			}
		}
	}
	if len(texts) < 14 {
		t.Fatalf("found only %d policies", len(texts))
	}
	return texts
}

func TestSchemaTakesWrittenPoliciesAndNoMisspelling(t *testing.T) {
	schema, err := gojsonschema.NewSchema(gojsonschema.NewBytesLoader(Schema))
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	eachKey(t, func(path string, _ *schemaNode) { words = append(words, path[strings.LastIndex(path, ".")+1:]) })
	// Each key, and each action, loses its first letter in turn.
	spelling := regexp.MustCompile(`(?m)^[^#\n]*?\b(` + strings.Join(words, "|") + `):|^[^#\n]*: (allow|warn|review|deny)\b`)
	for _, text := range writtenPolicies(t) {
		if faults := schemaFaults(t, schema, text); len(faults) > 0 {
			t.Errorf("%v in\n%s", faults, text)
		}
		for _, m := range spelling.FindAllStringSubmatchIndex(text, -1) {
			at := max(m[2], m[4])
			if strings.HasPrefix(text[at:], "paths: [") {
				continue // an argument's name
			}
			if bad := text[:at] + text[at+1:]; len(schemaFaults(t, schema, bad)) == 0 {
				t.Errorf("a misspelling passes at %.30q", bad[at:])
			}
		}
	}
}
