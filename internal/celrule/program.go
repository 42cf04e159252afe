// Package celrule compiles and evaluates the CEL expressions of a policy's custom rules.
package celrule

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apiserver/pkg/cel/library"
)

const (
	// costLimit is a tenth of what Kubernetes allows one expression, since a policy may have many and all
	// must end well inside the webhook's timeout.
	costLimit = 100_000
	// stepsBetweenChecks is how often a loop looks at its context. The short loops over an ordinary object
	// never do, so a stalled machine cannot make them fail.
	stepsBetweenChecks = 32
)

// ErrTooCostly says that an expression was given up, for its cost or because its time was over.
var ErrTooCostly = errors.New("the expression is past its cost limit or its time on this object")

// Program is a compiled expression. It is safe for concurrent use.
type Program struct {
	program cel.Program
	names   map[string]bool
}

// The variables that are not always known.
const (
	NamespaceObject = "namespaceObject"
	Request         = "request"
)

// Reads reports whether the expression names a variable.
func (p *Program) Reads(variable string) bool { return p.names[variable] }

// environment is built on first use, so that a policy without custom rules costs nothing.
var environment = sync.OnceValues(func() (*cel.Env, error) { return newEnvironment(anyMap, anyMap) })

var anyMap = cel.MapType(cel.StringType, cel.DynType)

func newEnvironment(group, totals *cel.Type) (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("object", anyMap),
		cel.Variable("groups", cel.ListType(group)),
		cel.Variable("rayVersion", cel.StringType),
		cel.Variable("queue", cel.StringType),
		cel.Variable("totals", totals),
		cel.Variable(NamespaceObject, anyMap),
		cel.Variable(Request, anyMap),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		ext.Strings(), ext.Sets(), ext.TwoVarComprehensions(),
		library.Lists(), library.Regex(), library.Quantity(), library.SemverLib(library.SemverVersion(1)),
	)
}

// Compile also returns the line of the expression on which it fails.
func Compile(expression string) (p *Program, line int, err error) {
	env, err := environment()
	if err != nil {
		return nil, 1, err
	}
	ast, issues := env.Compile(expression)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, max(1, first.Location.Line()), errors.New(first.Message)
	}
	if result := ast.OutputType(); !result.IsAssignableType(cel.BoolType) {
		return nil, 1, fmt.Errorf("the expression gives a %s, not a bool", result)
	}
	program, err := env.Program(ast, cel.CostLimit(costLimit), cel.CostTracking(&estimator{}),
		cel.InterruptCheckFrequency(stepsBetweenChecks), cel.EvalOptions(cel.OptOptimize))
	names := map[string]bool{}
	for _, reference := range ast.NativeRep().ReferenceMap() {
		names[reference.Name] = true
	}
	return &Program{program, names}, 1, err
}

// Eval reports whether the expression is true. A variable may be a func() any, which is called only if it is used.
func (p *Program) Eval(ctx context.Context, variables map[string]any) (bool, error) {
	result, _, err := p.program.ContextEval(ctx, variables)
	if _, overLimit := errors.AsType[interpreter.EvalCancelledError](err); overLimit || err != nil && ctx.Err() != nil {
		return false, ErrTooCostly
	} else if err != nil {
		return false, err
	}
	passes, ok := result.(types.Bool)
	if !ok {
		return false, fmt.Errorf("the expression gave a %s, not a bool", result.Type().TypeName())
	}
	return bool(passes), nil
}

// estimator charges a comparison of maps or lists for all that they hold. CEL counts only their top level.
type estimator struct{ library.CostEstimator }

func (e *estimator) CallCost(function, overload string, args []ref.Val, result ref.Val) *uint64 {
	if function == operators.Equals || function == operators.NotEquals || function == operators.In {
		if left := countValues(args[0].Value()); left > 1 {
			return new(min(left, countValues(args[1].Value())))
		}
	}
	return e.CostEstimator.CallCost(function, overload, args, result)
}

func countValues(value any) uint64 {
	count := uint64(1)
	switch value := value.(type) {
	case map[string]any:
		for _, item := range value {
			count += countValues(item)
		}
	case []any:
		for _, item := range value {
			count += countValues(item)
		}
	}
	return count
}
