package policy

import (
	"errors"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
	"k8s.io/apiserver/pkg/cel/library"

	"raygate.io/raygate/pkg/finding"
)

// costLimit is a tenth of what Kubernetes allows one expression, since a policy may have many and all
// must end well inside the webhook's timeout.
const costLimit = 100_000

// Custom is a rule written in CEL. The object passes when the expression is true.
type Custom struct {
	ID         string           `json:"id"`
	Expression string           `json:"expression"`
	Message    string           `json:"message"`
	Fix        string           `json:"fix"`
	Severity   finding.Severity `json:"severity"`

	program cel.Program
}

// celEnvironment is built on first use, so that a policy without custom rules costs nothing.
var celEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	object := cel.MapType(cel.StringType, cel.DynType)
	return cel.NewEnv(
		cel.Variable("object", object),
		cel.Variable("groups", cel.ListType(object)),
		cel.Variable("rayVersion", cel.StringType),
		cel.Variable("queue", cel.StringType),
		cel.Variable("totals", object),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		ext.Strings(), ext.Sets(), ext.TwoVarComprehensions(),
		library.Lists(), library.Regex(), library.Quantity(), library.SemverLib(library.SemverVersion(1)),
	)
})

// compile also returns the line of the expression on which it fails.
func (c *Custom) compile() (line int, err error) {
	env, err := celEnvironment()
	if err != nil {
		return 1, err
	}
	ast, issues := env.Compile(c.Expression)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return max(1, first.Location.Line()), errors.New(first.Message)
	}
	if result := ast.OutputType(); !result.IsAssignableType(cel.BoolType) {
		return 1, fmt.Errorf("the expression gives a %s, not a bool", result)
	}
	c.program, err = env.Program(ast, cel.CostLimit(costLimit), cel.CostTracking(&library.CostEstimator{}), cel.EvalOptions(cel.OptOptimize))
	return 1, err
}

// Passes evaluates the rule. A variable may be given as a func() any, which is called only if it is used.
func (c *Custom) Passes(variables map[string]any) (bool, error) {
	result, _, err := c.program.Eval(variables)
	if err != nil {
		return false, err
	}
	passes, ok := result.(types.Bool)
	if !ok {
		return false, fmt.Errorf("the expression gave a %s, not a bool", result.Type().TypeName())
	}
	return bool(passes), nil
}
