package reference

import (
	"cmp"
	"strings"

	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

var missingServiceAccount = check.Rule{
	ID:       "missing-service-account",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "A pod names a ServiceAccount that its namespace lacks.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, pod := range obj.UsedPods() {
			name, field := pod.Spec.ServiceAccountName, "spec.serviceAccountName"
			if name == "" {
				name, field = pod.Spec.DeprecatedServiceAccount, "spec.serviceAccount"
			}
			// Every namespace has the default account, and KubeRay makes the autoscaler's unless the head names one.
			if name == "default" || obj.Kind == workload.RayCluster && name == obj.Meta.Name && obj.Cluster.Autoscaling() && obj.Cluster.Head().Template.Spec.ServiceAccountName == "" {
				continue
			}
			if fix, missing := absent(obj, report, state.ServiceAccounts, name); missing && hasPods(obj, pod) {
				report.At(pod.Path.Child(field), "namespace %s has no ServiceAccount %s, so the pod is refused", check.Quote(obj.Meta.Namespace), check.Quote(name)).Fix("%s", fix)
			}
		}
	},
}

func hasPods(obj *facts.Object, pod workload.Pod) bool {
	return pod.Group == nil || obj.Cluster.MostPods(*pod.Group) > 0
}

var missingClass = check.Rule{
	ID:       "missing-class",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "The object names a PriorityClass, a WorkloadPriorityClass or a RuntimeClass that does not exist.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, pod := range obj.UsedPods() {
			priority, runtime := pod.Spec.PriorityClassName, ptr.Deref(pod.Spec.RuntimeClassName, "")
			if fix, missing := absent(obj, report, state.PriorityClasses, priority); missing && hasPods(obj, pod) && !strings.HasPrefix(priority, "system-") {
				report.At(pod.Path.Child("spec.priorityClassName"), "there is no PriorityClass %s, so the pod is refused", check.Quote(priority)).Fix("%s", fix)
			}
			if fix, missing := absent(obj, report, state.RuntimeClasses, runtime); missing && hasPods(obj, pod) {
				report.At(pod.Path.Child("spec.runtimeClassName"), "there is no RuntimeClass %s, so the pod is refused", check.Quote(runtime)).Fix("%s", fix)
			}
		}
		const label = kueue.APIGroup + "/priority-class"
		name := obj.Passed.Labels[label]
		if name == "" || !facts.Queued(obj) {
			return
		}
		fix, missing := absent(obj, report, state.WorkloadPriorityClasses, name)
		// Input that has the ClusterQueue and some classes is taken to have all of Kueue's setup.
		if class, known := state.WorkloadPriorityClasses.Get(obj.State(), "", name); missing || known && class == nil && obj.ClusterQueue() != nil {
			report.At(obj.LabelPath(label), "there is no WorkloadPriorityClass %s, so Kueue never queues the object", check.Quote(name)).Fix("%s", cmp.Or(fix, "create it, or correct the name"))
		}
	},
}
