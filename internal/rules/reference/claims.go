package reference

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
)

// eachClaim visits the volumes that name a PersistentVolumeClaim.
func eachClaim(obj *facts.Object, visit func(pod *podspec.Pod, field finding.Path, name string)) {
	for pod := range templates(obj) {
		for i, volume := range pod.Spec.Volumes {
			if claim := volume.PersistentVolumeClaim; claim != nil {
				visit(pod, pod.Path.Child("spec.volumes").Index(i), claim.ClaimName)
			}
		}
	}
}

func claimsInView(obj *facts.Object) bool { return obj.State().Known(state.Claims.Descriptor) }

var missingClaim = check.Rule{
	ID:       "missing-claim",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "A pod names a PersistentVolumeClaim that its namespace lacks.",
	Applies:  claimsInView,
	Check: func(obj *facts.Object, report *check.Reporter) {
		eachClaim(obj, func(_ *podspec.Pod, field finding.Path, name string) {
			if fix, missing := absent(obj, report, state.Claims, name); missing && !madeByKubeRay(obj, name) {
				report.At(field.Child("persistentVolumeClaim.claimName"), "namespace %s has no PersistentVolumeClaim %s, so the pod stays Pending",
					check.Quote(obj.Meta.Namespace), check.Quote(name)).Fix("%s", fix)
			}
		})
	},
}

var claimSingleNode = check.Rule{
	ID:       "claim-single-node",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "Pods on several nodes need a claim that only one node, or one pod, can mount.",
	Applies:  claimsInView,
	Check: func(obj *facts.Object, report *check.Reporter) {
		users, fields := map[string]map[*podspec.Pod]int64{}, map[string]finding.Path{}
		eachClaim(obj, func(pod *podspec.Pod, field finding.Path, name string) {
			if users[name] == nil {
				users[name] = map[*podspec.Pod]int64{}
			}
			users[name][pod], fields[name] = max(1, pod.Count), field
		})
		for name, pods := range ordered.Entries(users) {
			claim, total := find(obj, state.Claims, name), int64(0)
			for _, count := range pods {
				total += count
			}
			if claim == nil || len(claim.AccessModes) != 1 || total < 2 {
				continue
			}
			if why := apart(obj, claim.AccessModes[0], pods); why != "" {
				report.At(fields[name], "%d pods share the %s claim %s %s, so some never start", total, claim.AccessModes[0], check.Quote(name), why).
					Fix("use a ReadWriteMany claim, or an ephemeral volume for each pod").WithAmount(name, 0)
			}
		}
	},
}

// apart says why pods cannot all mount a claim, or is empty if they may.
func apart(obj *facts.Object, mode corev1.PersistentVolumeAccessMode, pods map[*podspec.Pod]int64) string {
	switch placement := obj.Placement(); {
	case mode == corev1.ReadWriteOncePod:
		return "that only one can mount"
	case mode != corev1.ReadWriteOnce:
	case placement != nil && !placement.OnOneNode(pods):
		return "and do not fit on one node"
	case conflictingSelectors(pods):
		return "and select different nodes"
	}
	return ""
}

func conflictingSelectors(pods map[*podspec.Pod]int64) bool {
	all := labels.Set{}
	for pod := range pods {
		if labels.Conflicts(all, pod.Spec.NodeSelector) {
			return true
		}
		maps.Copy(all, pod.Spec.NodeSelector)
	}
	return false
}
