package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"

	"stockade.example/stockade/internal/strictjson"
)

// conditionCost bounds the work of one evaluation, in CEL's own units.
const conditionCost = 10_000_000

// The environment takes milliseconds to build, so only policies with a condition pay.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("args", cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable("tool", cel.StringType),
		cel.Variable("server", cel.StringType),
		cel.CrossTypeNumericComparisons(true),
		cel.OptionalTypes(),
		cel.ASTValidators(cel.ValidateRegexLiterals()),
		ext.Strings(),
	)
})

type condition struct {
	text    string
	program cel.Program
	// arguments are those at the top that it reads. An empty name stands for all.
	arguments []string
}

// compileCondition also returns the keys that the expression may read.
func compileCondition(text string) (*condition, []string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, nil, errors.New("is empty; write a CEL expression or remove the key")
	}
	env, err := environment()
	if err != nil {
		return nil, nil, err
	}
	tree, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, nil, fmt.Errorf("%s, at column %d of the expression", first.Message, first.Location.Column()+1)
	}
	if t := tree.OutputType(); t != cel.BoolType && t != cel.DynType {
		return nil, nil, fmt.Errorf("must be true or false, but gives %s", t)
	}
	program, err := env.Program(tree, cel.CostLimit(conditionCost), cel.EvalOptions(cel.OptOptimize))
	if err != nil {
		return nil, nil, err
	}
	// An expression that is false with no variables bound is false for every call.
	if out, _, err := program.Eval(cel.NoVars()); err == nil && out == types.False {
		return nil, nil, errors.New("is never true, so the rule can never apply")
	}
	return &condition{text, program, argumentsRead(tree)}, keysRead(tree), nil
}

func keysRead(tree *cel.Ast) []string {
	var keys []string
	literal := func(e ast.Expr) {
		if s, ok := e.AsLiteral().(types.String); ok {
			keys = append(keys, string(s))
		}
	}
	ast.PreOrderVisit(tree.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.SelectKind:
			keys = append(keys, e.AsSelect().FieldName())
		case ast.CallKind:
			switch call := e.AsCall(); call.FunctionName() {
			case "_[_]", "_[?_]", "_?._":
				literal(call.Args()[1])
			case "@in":
				literal(call.Args()[0])
			}
		}
	}))
	return keys
}

func argumentsRead(tree *cel.Ast) (names []string) {
	for _, e := range ast.MatchDescendants(ast.NavigateAST(tree.NativeRep()), ast.KindMatcher(ast.IdentKind)) {
		if e.AsIdent() != "args" {
			continue
		}
		name := ""
		if parent, ok := e.Parent(); ok && parent.Kind() == ast.SelectKind {
			name = parent.AsSelect().FieldName()
		}
		names = append(names, name)
	}
	return names
}

func (c *condition) holds(call Call) (bool, error) {
	args := call.Arguments
	if !args.IsSet() {
		args = strictjson.NewObject()
	}
	out, _, err := c.program.Eval(map[string]any{"args": celValue(args), "tool": call.Tool, "server": call.Server})
	if err != nil {
		return false, c.withoutValues(err)
	}
	result, ok := out.(types.Bool)
	if !ok {
		return false, fmt.Errorf("it gave a %s, not true or false", out.Type().TypeName())
	}
	return bool(result), nil
}

// celValue keeps integers exact, which a detour through float64 would not.
func celValue(v strictjson.Value) ref.Val {
	switch v.Kind() {
	case strictjson.Bool:
		return types.Bool(v[0] == 't')
	case strictjson.String:
		return types.String(v.Text())
	case strictjson.Number:
		if n, err := strconv.ParseInt(string(v), 10, 64); err == nil {
			return types.Int(n)
		}
		if n, err := strconv.ParseUint(string(v), 10, 64); err == nil {
			return types.Uint(n)
		}
		f, _ := strconv.ParseFloat(string(v), 64) // out of range gives an infinity
		return types.Double(f)
	case strictjson.Array:
		return types.NewDynamicList(lazyJSON{}, slices.Collect(v.Elements()))
	case strictjson.Object:
		members := map[string]any{}
		for name, value := range v.Members() {
			members[name] = value
		}
		return types.NewStringInterfaceMap(lazyJSON{}, members)
	}
	return types.NullValue
}

// lazyJSON converts only the values that an expression reaches.
type lazyJSON struct{}

func (lazyJSON) NativeToValue(value any) ref.Val {
	if v, ok := value.(strictjson.Value); ok {
		return celValue(v)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// withoutValues keeps the arguments, which may be secret, out of an evaluation error.
func (c *condition) withoutValues(err error) error {
	kind, detail, _ := strings.Cut(err.Error(), ": ")
	if strings.Contains(c.text, detail) && !strings.ContainsAny(kind, `"'`) {
		return err
	}
	if i := strings.IndexAny(kind, `"'`); i >= 0 {
		kind = strings.TrimSpace(kind[:i])
	}
	return errors.New(kind)
}
