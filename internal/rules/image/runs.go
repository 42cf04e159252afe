package image

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/scheduling"
	"raygate.io/raygate/pkg/finding"
)

// The kubelet refuses root, and a user's name, which it cannot verify. It is a warning because admission may still
// give the pod a runAsUser, as OpenShift does.
var imageRunsAsRoot = check.Rule{
	ID:       "image-runs-as-root",
	Severity: finding.Warning,
	Summary:  "runAsNonRoot is set without runAsUser, and the lock found that the image's user is root or has no number.",
	Applies:  hasLock,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, pod := range obj.UsedPods() {
			shared := ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
			for c := range pod.Containers() {
				own, locked := ptr.Deref(c.SecurityContext, corev1.SecurityContext{}), obj.Image(c.Image).Locked
				if locked == nil || locked.Read == "" || !ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false) || cmp.Or(own.RunAsUser, shared.RunAsUser) != nil {
					continue
				}
				user, _, _ := strings.Cut(locked.User, ":")
				id, err := strconv.ParseInt(user, 10, 64)
				if err == nil && id != 0 {
					continue
				}
				who := "root"
				if err != nil && user != "" && user != "root" {
					who = check.Quote(user) + ", which is no number"
				}
				report.At(c.Path().Child("image"), "%s runs as %s, so under runAsNonRoot the kubelet refuses to start it%s", check.Quote(c.Image), who, check.AsLocked(locked)).
					Fix("set runAsUser, or give the image a numeric USER other than 0")
			}
		}
	},
}

// architectures holds the values that the label kubernetes.io/arch can have.
var architectures = []string{"amd64", "arm", "arm64", "ppc64le", "riscv64", "s390x"}

// The scheduler does not look at images, so the pod is placed and then fails.
var imageArchitecture = check.Rule{
	ID:       "image-architecture",
	Severity: finding.Warning,
	Summary:  "The lock found an image to be built for no architecture of the nodes that suit its pod.",
	Applies:  hasLock,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, pod := range obj.CreatedPods() {
			// Most pods have one image, or several for the same platforms.
			stranded := map[string]bool{}
			for c, origin := range pod.Containers() {
				locked := obj.Image(c.Image).Locked
				if pod.Cleanup || origin.Added || locked == nil || len(locked.Platforms) == 0 || pod.Group == nil && c.Image == obj.Head().Image {
					continue
				}
				foreign := slices.DeleteFunc(slices.Clone(architectures), func(arch string) bool {
					return slices.ContainsFunc(locked.Platforms, func(p string) bool { return strings.Contains(p+"/", "/"+arch+"/") })
				})
				key := strings.Join(foreign, " ")
				if !facts.Has(stranded, key) {
					stranded[key] = onlyOn(obj, pod, foreign)
				}
				if stranded[key] {
					report.At(pod.Field(origin, "image"), "%s is built for %s, but every node that suits %s has another architecture, so the container never starts%s",
						check.Quote(c.Image), check.Quote(strings.Join(locked.Platforms, ", ")), pod.Role, check.AsLocked(locked)).
						Fix("build the image for the nodes' architecture, or select other nodes")
				}
			}
		}
	},
}

// onlyOn reports whether a pod can go only to nodes that have one of these architectures.
func onlyOn(obj *facts.Object, pod *podspec.Pod, architectures []string) bool {
	if selected := pod.Spec.NodeSelector[corev1.LabelArchStable]; selected != "" || len(architectures) == 0 {
		return slices.Contains(architectures, selected)
	}
	placement := obj.Placement()
	if placement == nil || !slices.ContainsFunc(placement.Pods, func(c *scheduling.Candidates) bool { return c.Pod == pod && c.Fits() }) {
		return false
	}
	elsewhere := obj.PlacementOf(func() []*podspec.Pod { return []*podspec.Pod{avoiding(*pod, architectures)} })
	return elsewhere != nil && len(elsewhere.Pods) == 1 && !elsewhere.Pods[0].Fits()
}

// avoiding returns the pod with a node affinity that also keeps it off these architectures.
func avoiding(pod podspec.Pod, architectures []string) *podspec.Pod {
	affinity := cmp.Or(pod.Spec.Affinity.DeepCopy(), &corev1.Affinity{})
	affinity.NodeAffinity = cmp.Or(affinity.NodeAffinity, &corev1.NodeAffinity{})
	required := &affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	*required = cmp.Or(*required, &corev1.NodeSelector{NodeSelectorTerms: make([]corev1.NodeSelectorTerm, 1)})
	for i := range (*required).NodeSelectorTerms {
		term := &(*required).NodeSelectorTerms[i]
		term.MatchExpressions = append(term.MatchExpressions, corev1.NodeSelectorRequirement{Key: corev1.LabelArchStable, Operator: corev1.NodeSelectorOpNotIn, Values: architectures})
	}
	pod.Spec.Affinity = affinity
	return &pod
}
