package policy

import (
	"strings"

	"raygate.io/raygate/internal/celrule"
	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
)

// A webhook with a cluster refuses a request until it sees the namespace, so a tenant cannot bring this about.
var policyUndecided = check.Rule{
	ID:       check.PolicyUndecided,
	Severity: finding.Warning,
	Policy:   true,
	Summary:  "An override or a custom rule depends on the namespace's metadata or on the user, and that is not known offline.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, o := range obj.UndecidedOverrides() {
			reportUndecided(report, "metadata.namespace", "%s depends on the labels of namespace %s, which is not in view, so it was left out", o, check.Quote(obj.Meta.Namespace))
		}
	},
}

func reportUndecided(report *check.Reporter, field finding.Path, format string, args ...any) {
	report.At(field, format, args...).WarnIf(true).
		Fix("pass the Namespace's manifest or use --cluster; `kubectl apply --dry-run=server` also judges who you are").Rule = check.PolicyUndecided
}

// unknownTo names what a custom rule reads and raygate does not know, or is empty.
func unknownTo(obj *facts.Object, custom *policy.Custom) string {
	asked, namespace := obj.User().Username != "", obj.Namespace()
	switch {
	case !asked && custom.Reads(celrule.Request):
		return "the user"
	case !custom.Reads(celrule.NamespaceObject):
	case namespace.Labels == nil:
		return "the namespace's metadata"
	case !asked && namespace.OnlySaved && strings.Contains(custom.Expression, "annotations"):
		return "the namespace's annotations"
	}
	return ""
}
