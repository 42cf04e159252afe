package namespace

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	securityapi "k8s.io/pod-security-admission/api"
	security "k8s.io/pod-security-admission/policy"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/pkg/finding"
)

var evaluator = sync.OnceValue(func() security.Evaluator {
	e, _ := security.NewEvaluator(security.DefaultChecks(), nil) // The default checks are valid.
	return e
})

var namespacePodSecurity = check.Rule{
	ID:       "namespace-pod-security",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "A pod breaks the Pod Security level that its namespace enforces, counting the containers that KubeRay adds.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		namespace := obj.Namespace()
		if namespace.Labels[securityapi.EnforceLevelLabel] == "" || namespace.SecurityContextsFilled {
			return
		}
		privileged := securityapi.LevelVersion{Level: securityapi.LevelPrivileged, Version: securityapi.LatestVersion()}
		levels, _ := securityapi.PolicyToEvaluate(namespace.Labels, securityapi.Policy{Enforce: privileged}) // A faulty label means restricted.
		for _, pod := range obj.CreatedPods() {
			if !pod.Cleanup && levels.Enforce.Level != securityapi.LevelPrivileged {
				checkSecurity(report, pod, levels.Enforce)
			}
		}
	},
}

// checkSecurity reports the template and each container of KubeRay's apart, since each is mended in another place.
func checkSecurity(report *check.Reporter, pod *podspec.Pod, level securityapi.LevelVersion) {
	breaks := func(meta *metav1.ObjectMeta, spec *corev1.PodSpec, field finding.Path, who, fix string) {
		if result := security.AggregateCheckResults(evaluator().EvaluatePod(level, meta, spec)); !result.Allowed {
			report.At(field, "%s breaks the namespace's Pod Security level %q (%s), so the pod is refused", who, level.Level, check.OneLine(result.ForbiddenReason())).Fix("%s", fix)
		}
	}
	settings := "a securityContext with runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities.drop: [ALL] and seccompProfile.type: RuntimeDefault"
	mend := "remove what the level forbids"
	if level.Level == securityapi.LevelRestricted {
		mend = "give each container " + settings + ", and " + mend
	}
	if len(pod.Template.Containers) > 0 {
		breaks(&pod.ObjectMeta, pod.Template, pod.Path.Child("spec"), pod.Role, mend)
	}
	for c, origin := range pod.Containers() {
		// The init container has the Ray container's settings.
		if !origin.Added || c.Name == podspec.InitContainer {
			continue
		}
		alone := &corev1.PodSpec{Containers: []corev1.Container{*c}, SecurityContext: pod.Spec.SecurityContext, OS: pod.Spec.OS, HostUsers: pod.Spec.HostUsers}
		switch {
		case level.Level != securityapi.LevelRestricted && c.SecurityContext == nil:
		case origin.Path != "":
			breaks(&metav1.ObjectMeta{}, alone, origin.Path.Child("securityContext"), "the "+c.Name+" container that KubeRay adds", mend)
		default:
			breaks(&metav1.ObjectMeta{}, alone, pod.Path, "KubeRay's default submitter", "use K8sJobMode with a submitterPodTemplate that has "+settings+", or use HTTPMode")
		}
	}
}
