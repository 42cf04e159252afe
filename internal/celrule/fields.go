package celrule

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"raygate.io/raygate/internal/suggest"
)

// The fields of an item of groups, and of totals.
var (
	GroupFields  = []string{"name", "head", "image", "replicas", "minReplicas", "maxReplicas", "numOfHosts", "pods", "maxPods", "rayStartParams", "template", "resources"}
	TotalsFields = []string{"workers", "maxWorkers", "resources", "maxResources"}
)

// typedEnvironment gives groups and totals their fields. Programs are compiled with both as maps, since policies
// may also index them, as in g['name'].
var typedEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	declare := func(name string, names []string) *apiservercel.DeclType {
		fields := map[string]*apiservercel.DeclField{}
		for _, field := range names {
			fields[field] = apiservercel.NewDeclField(field, apiservercel.DynType, true, nil, nil)
		}
		return apiservercel.NewObjectType(name, fields)
	}
	group, totals := declare("raygate.Group", GroupFields), declare("raygate.Totals", TotalsFields)
	env, err := newEnvironment(group.CelType(), totals.CelType())
	if err != nil {
		return nil, err
	}
	options, err := apiservercel.NewDeclTypeProvider(group, totals).EnvOptions(env.CELTypeProvider())
	if err != nil {
		return nil, err
	}
	return env.Extend(options...)
})

// UnknownField returns an error, and its line, for the first field of groups or totals that does not exist.
func UnknownField(expression string) (line int, err error) {
	env, err := typedEnvironment()
	if err != nil {
		return 1, err
	}
	_, issues := env.Compile(expression)
	for _, issue := range issues.Errors() {
		name, undefined := strings.CutPrefix(issue.Message, "undefined field ")
		if !undefined {
			continue
		}
		name = strings.Trim(name, "'")
		err := fmt.Errorf("there is no field %q, so the rule fails wherever it reads that", name)
		if nearest := suggest.Nearest(name, slices.Values(slices.Concat(GroupFields, TotalsFields))); nearest != "" && nearest != name {
			err = fmt.Errorf("%w; did you mean %q?", err, nearest)
		}
		return max(1, issue.Location.Line()), err
	}
	return 0, nil
}
