package schema

import (
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/library"

	"raygate.io/raygate/pkg/finding"
)

// rule is one entry of x-kubernetes-validations.
type rule struct {
	Expression string `json:"expression"`
	Message    string `json:"message,omitzero"`

	once    sync.Once
	program cel.Program
	err     error
}

// rulesOnCreate leaves out the transition rules, which compare an update with the stored object.
func rulesOnCreate(validations apiextensionsv1.ValidationRules) []*rule {
	var rules []*rule
	for _, v := range validations {
		if !strings.Contains(v.Rule, "oldSelf") || v.OptionalOldSelf != nil && *v.OptionalOldSelf {
			rules = append(rules, &rule{Expression: v.Rule, Message: strings.Join(strings.Fields(v.Message), " ")})
		}
	}
	return rules
}

var celEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("self", cel.DynType), cel.Variable("oldSelf", cel.OptionalType(cel.DynType)),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		ext.Strings(), ext.Sets(), ext.TwoVarComprehensions(),
		library.Lists(), library.Regex(), library.Quantity(), library.URLs(), library.IP(), library.CIDR(), library.Format(),
	)
})

func (r *rule) compile() (cel.Program, error) {
	r.once.Do(func() {
		env, err := celEnvironment()
		if r.err = err; err != nil {
			return
		}
		ast, issues := env.Compile(r.Expression)
		if issues.Err() != nil {
			r.err = fmt.Errorf("rule %s: %s", finding.Quote(r.Expression), issues.Errors()[0].Message)
			return
		}
		r.program, r.err = env.Program(ast, cel.CostLimit(celconfig.PerCallLimit))
	})
	return r.program, r.err
}

// holds is false also for a rule that cannot be evaluated, as it is in the API server.
func (r *rule) holds(self any) bool {
	program, err := r.compile()
	if err != nil {
		return false
	}
	result, _, err := program.Eval(map[string]any{"self": self, "oldSelf": types.OptionalNone})
	return err == nil && result == types.True
}
