// Package check puts written-down events to the guard, with nothing executed.
package check

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"stockade.example/stockade/internal/guard"
	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
)

// A shape lists the fields of one kind of event, beside kind, session and server.
type shape struct{ required, optional []string }

var shapes = map[guard.Kind]shape{
	guard.ToolCall:       {[]string{"tool"}, []string{"arguments"}},
	guard.ToolResult:     {[]string{"text"}, []string{"tool"}},
	guard.ToolDefinition: {[]string{"tool"}, []string{"text", "schema", "annotations"}},
	guard.HTTPRequest:    {[]string{"url"}, []string{"method", "headers", "body"}},
	guard.HTTPResponse:   {[]string{"text"}, []string{"url"}},
	guard.Prompt:         {[]string{"text"}, nil},
	guard.ResourceRead:   {[]string{"url"}, nil},
	guard.PromptGet:      {[]string{"tool"}, []string{"arguments"}},
}

var objectFields = []string{"arguments", "schema", "annotations", "headers"}

// parseEvent reads one event, and returns the names of the fields that it ignored.
func parseEvent(data []byte) (guard.Event, []string, error) {
	v, err := strictjson.Parse(data)
	if err != nil {
		return guard.Event{}, nil, err
	}
	if v.Kind() != strictjson.Object {
		return guard.Event{}, nil, errors.New("an event must be a JSON object")
	}
	kind := guard.Kind(v.Get("kind").Text())
	s, ok := shapes[kind]
	if !ok {
		return guard.Event{}, nil, fmt.Errorf("kind must be one of %v, not %q", slices.Sorted(maps.Keys(shapes)), safetext.Clip(string(kind), 64))
	}
	fields, ignored, err := s.read(v)
	if err != nil {
		return guard.Event{}, nil, fmt.Errorf("%s event: %w", kind, err)
	}
	traffic := content(kind, fields)
	if kind == guard.HTTPRequest {
		fields["tool"] = fields["method"] // as the proxy has it, so that the same exemptions apply
	}
	return guard.Event{
		Kind: kind, Session: fields["session"].Text(), Server: fields["server"].Text(), Tool: fields["tool"].Text(),
		Content: traffic, Arguments: traffic.Get("arguments"), URL: fields["url"].Text(),
		Schema: fields["schema"], Annotations: fields["annotations"],
	}, ignored, nil
}

func (s shape) read(v strictjson.Value) (fields map[string]strictjson.Value, ignored []string, err error) {
	known := slices.Concat([]string{"kind", "session", "server"}, s.required, s.optional)
	values := make([]strictjson.Value, len(known))
	picks := make([]strictjson.Field, len(known))
	for i, name := range known {
		picks[i] = strictjson.Field{Name: name, Into: &values[i]}
	}
	if err := v.Pick(picks...); err != nil {
		return nil, nil, err
	}
	fields = map[string]strictjson.Value{}
	for i, name := range known {
		switch isObject := slices.Contains(objectFields, name); {
		case !values[i].IsSet() && slices.Contains(s.required, name):
			return nil, nil, fmt.Errorf("%q is missing", name)
		case !values[i].IsSet():
			continue
		case isObject && values[i].Kind() != strictjson.Object:
			return nil, nil, fmt.Errorf("%q must be an object", name)
		case !isObject && values[i].Kind() != strictjson.String && name != "body":
			return nil, nil, fmt.Errorf("%q must be a string", name)
		}
		fields[name] = values[i]
	}
	for name := range v.Members() {
		if !slices.Contains(known, name) {
			ignored = append(ignored, safetext.Clip(name, 64))
		}
	}
	// A misspelt "arguments" would otherwise be judged as a call with none.
	if len(ignored) > 0 && slices.Contains(known, "arguments") && fields["arguments"] == nil {
		return nil, nil, fmt.Errorf("it has %q but no \"arguments\"", ignored[0])
	}
	return fields, ignored, nil
}

// content gathers the fields that stand for traffic.
func content(kind guard.Kind, fields map[string]strictjson.Value) strictjson.Value {
	names := []string{"url", "headers", "body", "arguments", "text", "schema", "annotations"}
	switch kind {
	case guard.HTTPResponse:
		names = []string{"text"}
	case guard.ToolDefinition:
		names = append(names, "tool")
	}
	members := make([]strictjson.Member, len(names))
	for i, name := range names {
		members[i] = strictjson.Member{Name: name, Value: fields[name]}
	}
	return strictjson.NewObject(members...)
}
