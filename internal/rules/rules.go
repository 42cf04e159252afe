// Package rules lists the families of rules, and runs them.
//
// Each folder below holds one family. A family never imports another: what two of them need is in package facts
// or package check.
package rules

import (
	"cmp"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/rules/autoscaler"
	"raygate.io/raygate/internal/rules/container"
	"raygate.io/raygate/internal/rules/entrypoint"
	"raygate.io/raygate/internal/rules/gcsft"
	"raygate.io/raygate/internal/rules/group"
	"raygate.io/raygate/internal/rules/input"
	"raygate.io/raygate/internal/rules/ippr"
	"raygate.io/raygate/internal/rules/job"
	"raygate.io/raygate/internal/rules/kuberay"
	"raygate.io/raygate/internal/rules/kueue"
	"raygate.io/raygate/internal/rules/object"
	"raygate.io/raygate/internal/rules/pod"
	"raygate.io/raygate/internal/rules/policy"
	"raygate.io/raygate/internal/rules/runtimeenv"
	"raygate.io/raygate/internal/rules/serve"
	"raygate.io/raygate/internal/rules/service"
	"raygate.io/raygate/internal/rules/startparams"
	"raygate.io/raygate/internal/rules/version"
	"raygate.io/raygate/pkg/finding"
)

// Families is in the order in which findings are shown. No finding depends on that order.
var Families = []check.Family{
	input.Family, object.Family, pod.Family, service.Family, version.Family, container.Family, group.Family, startparams.Family, autoscaler.Family,
	gcsft.Family, job.Family, entrypoint.Family, runtimeenv.Family, serve.Family, kueue.Family, ippr.Family, policy.Family, kuberay.Family,
}

// All holds every built-in rule.
var All = func() []check.Rule {
	var all []check.Rule
	for _, family := range Families {
		all = append(all, family.Rules...)
	}
	return all
}()

// Run returns the raw findings of the built-in rules and the policy's custom ones.
func Run(obj *facts.Object) []check.Finding {
	var report check.Reporter
	for _, rules := range [][]check.Rule{All, policy.Custom(obj)} {
		for i := range rules {
			if rule := &rules[i]; needed(rule, obj) {
				report.Run(rule, obj)
			}
		}
	}
	return report.Take()
}

// needed passes over the rules that are off. One that knows an error of KubeRay's runs all the same, since its
// findings keep kuberay-validation from reporting what the policy has chosen to ignore.
func needed(rule *check.Rule, obj *facts.Object) bool {
	return rule.KubeRayErrors != nil || cmp.Or(obj.Policy().Rules[rule.ID], rule.Severity) != finding.Ignore
}
