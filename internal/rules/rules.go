// Package rules lists the families of rules, and runs them.
//
// Each folder below holds one family. A family never imports another: what two of them need is in package facts
// or package check.
package rules

import (
	"cmp"
	"context"
	"slices"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/rules/accelerator"
	"raygate.io/raygate/internal/rules/autoscaler"
	"raygate.io/raygate/internal/rules/container"
	"raygate.io/raygate/internal/rules/entrypoint"
	"raygate.io/raygate/internal/rules/gcsft"
	"raygate.io/raygate/internal/rules/group"
	"raygate.io/raygate/internal/rules/image"
	"raygate.io/raygate/internal/rules/input"
	"raygate.io/raygate/internal/rules/ippr"
	"raygate.io/raygate/internal/rules/job"
	"raygate.io/raygate/internal/rules/kuberay"
	"raygate.io/raygate/internal/rules/kueue"
	"raygate.io/raygate/internal/rules/namespace"
	"raygate.io/raygate/internal/rules/network"
	"raygate.io/raygate/internal/rules/node"
	"raygate.io/raygate/internal/rules/object"
	"raygate.io/raygate/internal/rules/pod"
	"raygate.io/raygate/internal/rules/policy"
	"raygate.io/raygate/internal/rules/probe"
	"raygate.io/raygate/internal/rules/reference"
	"raygate.io/raygate/internal/rules/runtimeenv"
	"raygate.io/raygate/internal/rules/serve"
	"raygate.io/raygate/internal/rules/service"
	"raygate.io/raygate/internal/rules/startparams"
	"raygate.io/raygate/internal/rules/tls"
	"raygate.io/raygate/internal/rules/version"
	"raygate.io/raygate/internal/rules/volume"
	"raygate.io/raygate/pkg/finding"
)

// Families is in the order in which findings are shown. No finding depends on the order.
var Families = []check.Family{
	input.Family, object.Family, pod.Family, service.Family, version.Family, container.Family, image.Family,
	group.Family, startparams.Family, autoscaler.Family, accelerator.Family,
	volume.Family, probe.Family, tls.Family,
	gcsft.Family, job.Family, entrypoint.Family, runtimeenv.Family, serve.Family, kueue.Family, ippr.Family, policy.Family, kuberay.Family,
	namespace.Family, reference.Family, node.Family, network.Family,
}

// All holds every built-in rule.
var All = func() []check.Rule {
	var all []check.Rule
	for _, family := range Families {
		all = append(all, family.Rules...)
	}
	return input.KnowingEachOther(all)
}()

// maxFindings bounds what all predictions together say of one object.
const maxFindings = 5 * check.MaxFindings

// RunPolicy returns the raw findings of the rules that enforce the policy, the custom ones among them.
func RunPolicy(obj *facts.Object) []check.Finding {
	var findings []check.Finding
	for _, found := range ordered.Entries(runPolicy(obj)) {
		findings = append(findings, found...)
	}
	return findings
}

// runPolicy returns the findings by the index of their rule in All. The custom rules come after those.
func runPolicy(obj *facts.Object) map[int][]check.Finding {
	var report check.Reporter
	found := map[int][]check.Finding{}
	for i := range All {
		if rule := &All[i]; rule.Policy && needed(rule, obj) {
			if report.Run(rule, obj); report.Count() > 0 {
				found[i] = report.Take()
			}
		}
	}
	for _, rule := range policy.Custom(obj) {
		if needed(&rule, obj) {
			report.Run(&rule, obj)
		}
	}
	found[len(All)] = report.Take()
	return found
}

// Run returns the raw findings of all rules, and whether all ran. The policy's rules run first, and always.
// Predictions are skipped once the context has ended, or once there are more findings than anyone would read.
func Run(ctx context.Context, obj *facts.Object) (findings []check.Finding, complete bool) {
	var report check.Reporter
	ofPolicy, complete := runPolicy(obj), true
	for i := range All {
		switch rule := &All[i]; {
		case rule.Policy:
			report.Add(ofPolicy[i])
		case !complete || !needed(rule, obj):
		case ctx.Err() != nil:
			complete = false
			report.InternalError("", "the time for this request ran out, so only the policy was checked in full")
		case report.Count() >= maxFindings:
			complete = false
			report.InternalError("", "the object has over %d findings, so only the policy was checked in full", maxFindings)
		default:
			report.Run(rule, obj)
		}
	}
	return append(report.Take(), ofPolicy[len(All)]...), complete
}

var defaulted = slices.DeleteFunc(slices.Clone(All), func(rule check.Rule) bool { return !rule.Defaulted })

// RunDefaulted returns the raw findings of the few rules whose faults the mutations usually mend.
func RunDefaulted(obj *facts.Object) []check.Finding {
	var report check.Reporter
	for i := range defaulted {
		report.Run(&defaulted[i], obj)
	}
	return report.Take()
}

// needed passes over the rules that are off. One that knows an error of KubeRay's runs all the same, since its
// findings keep kuberay-validation from reporting what the policy has chosen to ignore.
func needed(rule *check.Rule, obj *facts.Object) bool {
	return rule.KubeRayErrors != nil || cmp.Or(obj.Policy().Rules[rule.ID], rule.Severity) != finding.Ignore
}
