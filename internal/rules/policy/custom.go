package policy

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"raygate.io/raygate/internal/celrule"
	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/policy"
)

// customTime is how long all the custom rules may take on one object. An update has two objects to judge.
const customTime = 300 * time.Millisecond

// Custom returns the policy's CEL rules for one object. They share its variables, each of which is built only if
// an expression reads it.
func Custom(obj *facts.Object) []check.Rule {
	if len(obj.Policy().Custom) == 0 {
		return nil
	}
	version := ""
	// As for ray.versions, a lock does not talk a policy out of what a tag of Ray's own says.
	_, image := obj.ReferenceImage()
	if ray := cmp.Or(image.Tagged, obj.Ray()); ray.Known() {
		version = ray.String()
	}
	once := func(build func(*facts.Object) any) func() any {
		return sync.OnceValue(func() any { return build(obj) })
	}
	variables := map[string]any{
		"object": once(celObject), "groups": once(celGroups), "totals": once(celTotals), "rayVersion": version, "queue": obj.QueueLabel(),
		celrule.NamespaceObject: once(celNamespace), celrule.Request: once(celRequest),
	}
	var rules []check.Rule
	left := customTime
	for _, custom := range obj.Policy().Custom {
		rules = append(rules, check.Rule{ID: custom.ID, Severity: custom.Severity, Policy: true, Check: func(_ *facts.Object, report *check.Reporter) {
			start := time.Now()
			ctx, cancel := context.WithTimeout(context.Background(), left)
			defer cancel()
			// CEL writes the variables that it resolves back into the map.
			passes, err := custom.PassesContext(ctx, maps.Clone(variables))
			left -= time.Since(start)
			switch {
			case errors.Is(err, celrule.ErrTooCostly):
				// The user chooses the object's size, so this is never a reason to pass.
				report.At("spec", "the object is too large for the policy's rule to be checked: %s", check.OneLine(custom.Message)).Fix("make the object smaller").Unchecked = true
			case (err != nil || !passes) && unknownTo(obj, &custom) != "":
				reportUndecided(report, "spec", "rule %s depends on %s, which is not known here; it may say: %s", custom.ID, unknownTo(obj, &custom), check.OneLine(custom.Message))
			case err != nil && custom.OnError == policy.ActionDeny:
				report.At("spec", "the policy's rule could not be evaluated (%s): %s", check.OneLine(err.Error()), check.OneLine(custom.Message)).
					Fix("%s", check.OneLine(cmp.Or(custom.Fix, "set the fields that the rule reads"))).Unchecked = true
			case err != nil:
				report.InternalError("spec", "custom rule %s could not be evaluated: %s", custom.ID, check.OneLine(err.Error()))
			case !passes:
				report.At("spec", "%s", check.OneLine(custom.Message)).Fix("%s", check.OneLine(cmp.Or(custom.Fix, "change the object to meet the policy's rule")))
			}
		}})
	}
	return rules
}
