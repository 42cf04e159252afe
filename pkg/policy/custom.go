package policy

import (
	"context"

	"raygate.io/raygate/internal/celrule"
	"raygate.io/raygate/pkg/finding"
)

// Custom is a rule written in CEL. The object passes when the expression is true.
type Custom struct {
	ID         string           `json:"id"`
	Expression string           `json:"expression"`
	Message    string           `json:"message"`
	Fix        string           `json:"fix"`
	Severity   finding.Severity `json:"severity"`
	// OnError says what an expression that fails does. Empty means ActionWarn.
	OnError Action `json:"onError"`

	program *celrule.Program
}

// compile also returns the line of the expression on which it fails.
func (c *Custom) compile() (line int, err error) {
	c.program, line, err = celrule.Compile(c.Expression)
	return line, err
}

// Reads reports whether the expression names a variable.
func (c *Custom) Reads(variable string) bool { return c.program.Reads(variable) }

// Passes evaluates the rule. A variable may be given as a func() any, which is called only if it is used.
func (c *Custom) Passes(variables map[string]any) (bool, error) {
	return c.PassesContext(context.Background(), variables)
}

// PassesContext is Passes that gives up when the context ends.
func (c *Custom) PassesContext(ctx context.Context, variables map[string]any) (bool, error) {
	return c.program.Eval(ctx, variables)
}
