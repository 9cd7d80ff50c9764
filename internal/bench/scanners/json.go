package scanners

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/ext"

	"stockade.example/stockade/internal/textfile"
)

const expressionCost = 50_000_000

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("report", cel.DynType), cel.Variable("documents", cel.ListType(cel.DynType)), cel.Variable("finding", cel.DynType),
		cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(), ext.Strings(), ext.Lists(),
	)
})

// A jsonReader reads any JSON through CEL expressions. A key that is missing
// is an error, so neither a typing slip nor a new format passes for a clean scan.
type jsonReader struct {
	findings, failure, severity, score, class, file expression
	names                                           []string
}

// An expression is one key of an adapter. Its program is nil if the key is absent.
type expression struct {
	key     string
	program cel.Program
}

// A scope holds what expressions can name.
type scope struct{ report, documents, finding ref.Val }

func newJSONReader(f adapterFile) (_ *jsonReader, key string, _ error) {
	env, err := environment()
	if err != nil {
		return nil, "", err
	}
	r := &jsonReader{names: usualLevels}
	for _, e := range []struct {
		key  string
		text textfile.Word
		into *expression
	}{
		{"findings", f.Findings, &r.findings}, {"failure", f.Failure, &r.failure},
		{"severity", f.Severity, &r.severity}, {"score", f.Score, &r.score}, {"class", f.Class, &r.class}, {"file", f.File, &r.file},
	} {
		if e.text == "" {
			continue
		}
		tree, issues := env.Compile(string(e.text))
		if issues.Err() != nil {
			return nil, e.key, fmt.Errorf("%s is a CEL expression, such as report.results or finding.severity: %s", e.key, issues.Errors()[0].Message)
		}
		e.into.key = e.key
		if e.into.program, err = env.Program(tree, cel.CostLimit(expressionCost)); err != nil {
			return nil, e.key, err
		}
	}
	switch {
	case f.Score != "" && f.Severity != "":
		return nil, "score", errors.New("give severity or score, not both")
	case len(f.Levels) > 0 && f.Severity == "":
		return nil, "levels", errors.New("levels needs severity, such as finding.severity")
	case f.Score != "":
		r.names = nil
	case len(f.Levels) > 0:
		r.names = nil
		for _, level := range f.Levels {
			name := strings.ToLower(string(level))
			if slices.Contains(r.names, name) {
				return nil, "levels", fmt.Errorf("levels has %q twice", name)
			}
			r.names = append(r.names, name)
		}
	}
	return r, "", nil
}

func (r *jsonReader) levels() []string { return r.names }

func (r *jsonReader) read(documents []json.RawMessage) (found []finding, _ error) {
	values := make([]any, len(documents))
	for i, document := range documents {
		if err := json.Unmarshal(document, &values[i]); err != nil {
			return nil, fmt.Errorf("the report is not valid JSON: %w", err)
		}
	}
	adapt := types.DefaultTypeAdapter.NativeToValue
	s := scope{report: adapt(values[len(values)-1]), documents: adapt(values), finding: types.NullValue}
	if why, err := r.failure.eval(s); err != nil {
		return nil, err
	} else if z, ok := why.(traits.Zeroer); !ok || !z.IsZeroValue() {
		return nil, fmt.Errorf("the report says that the scan failed: %s", strings.Join(textsOf(why), "; "))
	}
	value, err := r.findings.eval(s)
	if err != nil || value == types.NullValue {
		return nil, err
	}
	list, ok := value.(traits.Lister)
	if !ok {
		return nil, fmt.Errorf("the adapter's findings gave a %s, not a list", value.Type().TypeName())
	}
	for i := list.Iterator(); i.HasNext() == types.True; {
		s.finding = i.Next()
		f, err := r.finding(s)
		if err != nil {
			return nil, err
		}
		found = append(found, f)
	}
	return found, nil
}

func (r *jsonReader) finding(s scope) (f finding, err error) {
	class, err := r.class.eval(s)
	if err != nil {
		return f, err
	}
	for _, text := range textsOf(class) {
		f.classify(text)
	}
	if f.file, err = r.file.text(s); err != nil {
		return f, err
	}
	f.weight, err = r.weight(s)
	return f, err
}

func (r *jsonReader) weight(s scope) (float64, error) {
	switch {
	case r.score.program != nil:
		text, err := r.score.text(s)
		if err != nil {
			return 0, err
		}
		score, err := strconv.ParseFloat(text, 64)
		if err != nil || !(score >= 0) || math.IsInf(score, 0) {
			return 0, fmt.Errorf("the adapter's score gave %q, not a number from 0 up", text)
		}
		return score, nil
	case r.severity.program != nil:
		text, err := r.severity.text(s)
		if err != nil {
			return 0, err
		}
		place := slices.Index(r.names, strings.ToLower(text))
		if place < 0 {
			return 0, fmt.Errorf("the severity %q is not among the adapter's levels, which are [%s], lowest first", text, strings.Join(r.names, ", "))
		}
		return float64(place + 1), nil
	}
	return 1, nil
}

// eval gives null for an expression that is absent, or an optional value that is.
func (e expression) eval(s scope) (ref.Val, error) {
	if e.program == nil {
		return types.NullValue, nil
	}
	value, _, err := e.program.Eval(map[string]any{"report": s.report, "documents": s.documents, "finding": s.finding})
	if err != nil {
		return nil, fmt.Errorf("the adapter's %s does not fit the report: %w", e.key, err)
	}
	return present(value), nil
}

func (e expression) text(s scope) (string, error) {
	value, err := e.eval(s)
	if err != nil {
		return "", err
	}
	return strings.Join(textsOf(value), " "), nil
}

func present(value ref.Val) ref.Val {
	optional, ok := value.(*types.Optional)
	switch {
	case !ok:
		return value
	case optional.HasValue():
		return optional.GetValue()
	}
	return types.NullValue
}

// textsOf flattens lists, and leaves out nulls.
func textsOf(value ref.Val) (texts []string) {
	switch v := present(value).(type) {
	case types.Null:
	case traits.Lister:
		for i := v.Iterator(); i.HasNext() == types.True; {
			texts = append(texts, textsOf(i.Next())...)
		}
	default:
		texts = append(texts, fmt.Sprint(v.Value()))
	}
	return texts
}
