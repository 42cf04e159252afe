package pod

import (
	"math"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/fieldcheck"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
)

var podRestartPolicy = check.Rule{
	ID:       "pod-restart-policy",
	Severity: finding.Error,
	Summary:  "A restart policy is unknown, or is Always on the submitter, which a Job does not allow.",
	Check:    forEachPod(podCheck.restartPolicies),
}

func (c podCheck) restartPolicies(spec fieldpath.Path) {
	switch policy, at := c.pod.Spec.RestartPolicy, spec.Child("restartPolicy"); {
	case c.sidecarSubmitter():
		// KubeRay replaces the policy.
	case c.submitter() && policy == corev1.RestartPolicyAlways:
		c.Invalid(at.Field(), "a Job's pod cannot have restartPolicy Always").Fix("use Never")
	case c.submitter():
		c.OneOf(at, string(policy), "restart policy for a Job", "", "Never", "OnFailure")
	default:
		c.OneOf(at, string(policy), "restart policy", "", "Always", "OnFailure", "Never")
	}
	c.containers(func(k podContainer) {
		// KubeRay gives its own sidecar submitter a policy where the cluster allows that.
		if k.RestartPolicy == nil || k.Name == utils.SubmitterContainerName && c.head() {
			return
		}
		at := k.at.Child("restartPolicy")
		if c.OneOf(at, string(*k.RestartPolicy), "restart policy", "Always", "OnFailure", "Never") && (!k.init || *k.RestartPolicy != corev1.ContainerRestartPolicyAlways) {
			c.Invalid(at.Field(), "before Kubernetes 1.35 only an init container may have a restartPolicy, and only Always").
				Fix("move it to the pod, unless the cluster is newer").WarnIf(true)
		}
	})
}

var podSettingInvalid = check.Rule{
	ID:       "pod-setting-invalid",
	Severity: finding.Error,
	Summary:  "Another setting of a pod, such as imagePullPolicy, dnsPolicy or serviceAccountName, is invalid.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		forEachPod(podCheck.podSettings)(obj, report)
		if j := obj.Job; j != nil && j.SubmissionMode == rayv1.K8sJobMode && j.SubmitterConfig != nil && j.SubmitterConfig.BackoffLimit != nil {
			fieldcheck.Checker{Report: report, Target: "submitter"}.InRange(fieldpath.Child(j.Path, "submitterConfig.backoffLimit"),
				int64(*j.SubmitterConfig.BackoffLimit), "the backoff limit", 0, math.MaxInt32)
		}
	},
}

func (c podCheck) podSettings(spec fieldpath.Path) {
	s := &c.pod.Spec
	c.dns(&spec)
	c.serviceAccount(&spec)
	c.OptionalName(spec.Child("priorityClassName"), s.PriorityClassName, "PriorityClass name", fieldcheck.Subdomain)
	c.OptionalName(spec.Child("nodeName"), s.NodeName, "node name", fieldcheck.Subdomain)
	if s.RuntimeClassName != nil {
		c.Name(spec.Child("runtimeClassName"), *s.RuntimeClassName, "RuntimeClass name", fieldcheck.Subdomain)
	}
	for i, claim := range s.ResourceClaims {
		c.resourceClaim(spec.Item("resourceClaims", i), claim)
	}
	if s.ActiveDeadlineSeconds != nil {
		c.InRange(spec.Child("activeDeadlineSeconds"), *s.ActiveDeadlineSeconds, "the deadline", 1, math.MaxInt32)
	}
	if s.PreemptionPolicy != nil {
		c.OneOf(spec.Child("preemptionPolicy"), string(*s.PreemptionPolicy), "preemption policy", "PreemptLowerPriority", "Never")
	}
	if len(s.EphemeralContainers) > 0 {
		c.Invalid(spec.Child("ephemeralContainers").Field(), "a new pod cannot have ephemeral containers").Fix("move them to containers")
	}
	if s.HostPID && ptr.Deref(s.ShareProcessNamespace, false) {
		c.Invalid(spec.Child("shareProcessNamespace").Field(), "shareProcessNamespace and hostPID exclude each other").Fix("keep one")
	}
	c.containers(func(k podContainer) {
		c.OneOf(k.at.Child("imagePullPolicy"), string(k.ImagePullPolicy), "pull policy", "", "Always", "IfNotPresent", "Never")
		c.OneOf(k.at.Child("terminationMessagePolicy"), string(k.TerminationMessagePolicy), "termination message policy", "", "File", "FallbackToLogsOnError")
	})
}

func (c podCheck) serviceAccount(spec *fieldpath.Path) {
	name := c.pod.Spec.ServiceAccountName
	// For the autoscaler KubeRay keeps only the end of a long name, and replaces a bad first character.
	if !c.autoscaler() || name != "" && len(name) <= 50 && kubename.Subdomain(name[:1]) {
		c.OptionalName(spec.Child("serviceAccountName"), name, "ServiceAccount name", fieldcheck.Subdomain)
	}
}

func (c podCheck) dns(spec *fieldpath.Path) {
	const mostNameservers = 3
	s := &c.pod.Spec
	c.OptionalName(spec.Child("hostname"), s.Hostname, "host name", fieldcheck.DNSLabel)
	c.OptionalName(spec.Child("subdomain"), s.Subdomain, "subdomain", fieldcheck.DNSLabel)
	c.OneOf(spec.Child("dnsPolicy"), string(s.DNSPolicy), "DNS policy", "", "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
	nameservers := ptr.Deref(s.DNSConfig, corev1.PodDNSConfig{}).Nameservers
	for i, ip := range nameservers {
		c.IP(spec.Item("dnsConfig.nameservers", i), ip)
	}
	switch {
	case len(nameservers) == 0 && s.DNSPolicy == corev1.DNSNone:
		c.Invalid(spec.Child("dnsPolicy").Field(), "dnsPolicy None needs a name server").Fix("add dnsConfig.nameservers")
	case len(nameservers) > mostNameservers:
		c.Invalid(spec.Child("dnsConfig.nameservers").Field(), "there are more than three name servers").Fix("keep three")
	}
	for i, alias := range s.HostAliases {
		c.IP(spec.Item("hostAliases", i).Child("ip"), alias.IP)
		for j, name := range alias.Hostnames {
			c.Name(spec.Item("hostAliases", i).Item("hostnames", j), name, "host name", fieldcheck.Subdomain)
		}
	}
}
