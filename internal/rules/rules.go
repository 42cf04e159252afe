// Package rules lists the families of rules, and runs them.
//
// Each folder below holds one family. A family never imports another: what two of them need is in package facts
// or package check.
package rules

import (
	"slices"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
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
)

// Families is in the order in which findings are shown. No finding depends on the order.
var Families = input.KnowingEachOther([]check.Family{
	input.Family, object.Family, pod.Family, service.Family, version.Family, container.Family, image.Family,
	group.Family, startparams.Family, autoscaler.Family, accelerator.Family,
	volume.Family, probe.Family, tls.Family,
	gcsft.Family, job.Family, entrypoint.Family, runtimeenv.Family, serve.Family, kueue.Family, ippr.Family, policy.Family, kuberay.Family,
	namespace.Family, reference.Family, node.Family, network.Family,
})

// All holds every built-in rule.
var All = func() []check.Rule {
	var all []check.Rule
	for _, family := range Families {
		all = append(all, family.Rules...)
	}
	return all
}()

var (
	checks    = only(func(rule *check.Rule) bool { return rule.Check != nil })
	ofPolicy  = only(func(rule *check.Rule) bool { return rule.Policy })
	defaulted = only(func(rule *check.Rule) bool { return rule.Defaulted })
)

// only returns the families with just the wanted rules.
func only(wanted func(*check.Rule) bool) []check.Family {
	var families []check.Family
	for _, family := range Families {
		some := check.Family{Applies: family.Applies}
		for i := range family.Rules {
			if wanted(&family.Rules[i]) {
				some.Rules = append(some.Rules, family.Rules[i])
			}
		}
		if some.Rules != nil {
			families = append(families, some)
		}
	}
	return families
}

// maxFindings bounds what all predictions together say of one object.
const maxFindings = 5 * check.MaxFindings

// RunPolicy returns the raw findings of the rules that enforce the policy, the custom ones among them.
func RunPolicy(obj *facts.Object) []check.Finding {
	return runAll(obj, append(slices.Clip(ofPolicy), custom(obj))...)
}

func custom(obj *facts.Object) check.Family { return check.Family{Rules: policy.Custom(obj)} }

func runAll(obj *facts.Object, families ...check.Family) []check.Finding {
	var report check.Reporter
	for _, family := range families {
		rules := family.For(obj)
		for i := range rules {
			report.Run(&rules[i], obj)
		}
	}
	return report.Take()
}

// Run returns the raw findings of all rules, and whether all ran. The policy's rules run first, and always. The
// remaining families' predictions are skipped once it is late, or once there are more findings than anyone would read.
func Run(obj *facts.Object, late func() bool) (findings []check.Finding, complete bool) {
	var report check.Reporter
	found := map[string][]check.Finding{}
	for _, family := range ofPolicy {
		rules := family.For(obj)
		for i := range rules {
			if report.Run(&rules[i], obj); report.Count() > 0 {
				found[rules[i].ID] = report.Take()
			}
		}
	}
	ofCustom, complete := runAll(obj, custom(obj)), true
	for _, family := range checks {
		rules := family.For(obj)
		if complete && len(rules) > 0 && late() {
			complete = false
			report.InternalError("", "the time for this request ran out, so only the policy was checked in full")
		}
		for i := range rules {
			switch rule := &rules[i]; {
			case rule.Policy:
				report.Add(found[rule.ID])
			case !complete:
			case report.Count() >= maxFindings:
				complete = false
				report.InternalError("", "the object has over %d findings, so only the policy was checked in full", maxFindings)
			default:
				report.Run(rule, obj)
			}
		}
	}
	return append(report.Take(), ofCustom...), complete
}

// RunDefaulted returns the raw findings of the few rules whose faults the mutations usually mend.
func RunDefaulted(obj *facts.Object) []check.Finding { return runAll(obj, defaulted...) }
