package validate

import (
	"math"
	"path"
	"slices"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

func (f forecast) restartPolicies(spec spot) {
	switch policy, at := f.pod.Spec.RestartPolicy, spec.field("restartPolicy"); {
	case f.sidecarSubmitter():
		// KubeRay replaces the policy.
	case f.submitter() && policy == corev1.RestartPolicyAlways:
		f.refuse(at.path(), "a Job's pod cannot have restartPolicy Always").fix("use Never")
	case f.submitter():
		f.among(at, string(policy), "restart policy for a Job", "", "Never", "OnFailure")
	default:
		f.among(at, string(policy), "restart policy", "", "Always", "OnFailure", "Never")
	}
	f.containers(spec, func(k podContainer) {
		// KubeRay gives its own sidecar submitter a policy where the cluster allows that.
		if k.RestartPolicy == nil || k.Name == utils.SubmitterContainerName && f.head() {
			return
		}
		at := k.at.field("restartPolicy")
		if f.among(at, string(*k.RestartPolicy), "restart policy", "Always", "OnFailure", "Never") && (!k.init || *k.RestartPolicy != corev1.ContainerRestartPolicyAlways) {
			f.refuse(at.path(), "before Kubernetes 1.35 only an init container may have a restartPolicy, and only Always").
				fix("move it to the pod, unless the cluster is newer").doubtIf(true)
		}
	})
}

var templateSettings = forEachPod(forecast.podSettings)

func podSettings(c *check) {
	templateSettings(c)
	if j := c.Job; j != nil && j.SubmissionMode == rayv1.K8sJobMode && j.SubmitterConfig != nil && j.SubmitterConfig.BackoffLimit != nil {
		forecast{check: c, what: "submitter"}.between(spotAt(j.Path).field("submitterConfig.backoffLimit"),
			int64(*j.SubmitterConfig.BackoffLimit), "the backoff limit", 0, math.MaxInt32)
	}
}

func (f forecast) podSettings(spec spot) {
	s := &f.pod.Spec
	f.dns(&spec)
	f.serviceAccount(&spec)
	f.optionallyNamed(spec.field("priorityClassName"), s.PriorityClassName, "PriorityClass name", subdomainForm)
	f.optionallyNamed(spec.field("nodeName"), s.NodeName, "node name", subdomainForm)
	if s.RuntimeClassName != nil {
		f.named(spec.field("runtimeClassName"), *s.RuntimeClassName, "RuntimeClass name", subdomainForm)
	}
	for i, claim := range s.ResourceClaims {
		f.resourceClaim(spec.item("resourceClaims", i), claim)
	}
	if s.ActiveDeadlineSeconds != nil {
		f.between(spec.field("activeDeadlineSeconds"), *s.ActiveDeadlineSeconds, "the deadline", 1, math.MaxInt32)
	}
	if s.PreemptionPolicy != nil {
		f.among(spec.field("preemptionPolicy"), string(*s.PreemptionPolicy), "preemption policy", "PreemptLowerPriority", "Never")
	}
	if len(s.EphemeralContainers) > 0 {
		f.refuse(spec.field("ephemeralContainers").path(), "a new pod cannot have ephemeral containers").fix("move them to containers")
	}
	if s.HostPID && ptr.Deref(s.ShareProcessNamespace, false) {
		f.refuse(spec.field("shareProcessNamespace").path(), "shareProcessNamespace and hostPID exclude each other").fix("keep one")
	}
	f.containers(spec, func(k podContainer) {
		f.among(k.at.field("imagePullPolicy"), string(k.ImagePullPolicy), "pull policy", "", "Always", "IfNotPresent", "Never")
		f.among(k.at.field("terminationMessagePolicy"), string(k.TerminationMessagePolicy), "termination message policy", "", "File", "FallbackToLogsOnError")
	})
}

func (f forecast) serviceAccount(spec *spot) {
	name := f.pod.Spec.ServiceAccountName
	// For the autoscaler KubeRay keeps only the end of a long name, and replaces a bad first character.
	if !f.autoscaler() || name != "" && len(name) <= 50 && subdomainForm.valid(name[:1]) {
		f.optionallyNamed(spec.field("serviceAccountName"), name, "ServiceAccount name", subdomainForm)
	}
}

func (f forecast) dns(spec *spot) {
	const mostNameservers = 3
	s := &f.pod.Spec
	f.optionallyNamed(spec.field("hostname"), s.Hostname, "host name", dnsLabelForm)
	f.optionallyNamed(spec.field("subdomain"), s.Subdomain, "subdomain", dnsLabelForm)
	f.among(spec.field("dnsPolicy"), string(s.DNSPolicy), "DNS policy", "", "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
	nameservers := ptr.Deref(s.DNSConfig, corev1.PodDNSConfig{}).Nameservers
	for i, ip := range nameservers {
		f.address(spec.item("dnsConfig.nameservers", i), ip)
	}
	switch {
	case len(nameservers) == 0 && s.DNSPolicy == corev1.DNSNone:
		f.refuse(spec.field("dnsPolicy").path(), "dnsPolicy None needs a name server").fix("add dnsConfig.nameservers")
	case len(nameservers) > mostNameservers:
		f.refuse(spec.field("dnsConfig.nameservers").path(), "there are more than three name servers").fix("keep three")
	}
	for i, alias := range s.HostAliases {
		f.address(spec.item("hostAliases", i).field("ip"), alias.IP)
		for j, name := range alias.Hostnames {
			f.named(spec.item("hostAliases", i).item("hostnames", j), name, "host name", subdomainForm)
		}
	}
}

// address allows octets with leading zeros, as most API servers do.
func (f forecast) address(at *spot, ip string) {
	if netutils.ParseIPSloppy(ip) == nil {
		f.refuse(at.path(), q(ip)+" is not an IP address").fix("write it as in 10.0.0.1")
	}
}

func (f forecast) securityContexts(spec spot) {
	if s := f.pod.Spec.SecurityContext; s != nil {
		at := spec.field("securityContext")
		f.unixID(at.field("runAsUser"), s.RunAsUser)
		f.unixID(at.field("runAsGroup"), s.RunAsGroup)
		f.unixID(at.field("fsGroup"), s.FSGroup)
		for i := range s.SupplementalGroups {
			f.unixID(at.item("supplementalGroups", i), &s.SupplementalGroups[i])
		}
		if s.FSGroupChangePolicy != nil {
			f.among(at.field("fsGroupChangePolicy"), string(*s.FSGroupChangePolicy), "fsGroup change policy", "OnRootMismatch", "Always")
		}
		f.profiles(at, s.SeccompProfile, s.AppArmorProfile)
	}
	f.containers(spec, func(k podContainer) {
		s, at := k.SecurityContext, k.at.field("securityContext")
		if s == nil {
			return
		}
		f.unixID(at.field("runAsUser"), s.RunAsUser)
		f.unixID(at.field("runAsGroup"), s.RunAsGroup)
		f.profiles(at, s.SeccompProfile, s.AppArmorProfile)
		// The API server looks for this spelling only, and lets SYS_ADMIN pass.
		escalates := ptr.Deref(s.Privileged, false) || s.Capabilities != nil && slices.Contains(s.Capabilities.Add, "CAP_SYS_ADMIN")
		if escalates && !ptr.Deref(s.AllowPrivilegeEscalation, true) {
			f.refuse(at.field("allowPrivilegeEscalation").path(), "a container that is privileged or has CAP_SYS_ADMIN cannot forbid privilege escalation").
				fix("drop the privilege, or remove allowPrivilegeEscalation")
		}
	})
}

func (f forecast) unixID(at *spot, id *int64) {
	if id != nil {
		f.between(at, *id, "the id", 0, math.MaxInt32)
	}
}

func (f forecast) profiles(at *spot, seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile) {
	if seccomp != nil {
		f.profile(at.field("seccompProfile"), string(seccomp.Type), seccomp.LocalhostProfile)
		if local := ptr.Deref(seccomp.LocalhostProfile, ""); path.IsAbs(local) || climbs(local) {
			f.refuse(at.field("seccompProfile.localhostProfile").path(), q(local)+" leads out of the kubelet's seccomp folder").fix("use a relative path")
		}
	}
	if appArmor != nil {
		f.profile(at.field("appArmorProfile"), string(appArmor.Type), appArmor.LocalhostProfile)
	}
}

func (f forecast) profile(at *spot, kind string, local *string) {
	if f.among(at.field("type"), kind, "profile type", "RuntimeDefault", "Localhost", "Unconfined") && (kind == "Localhost") != (local != nil) {
		f.refuse(at.field("localhostProfile").path(), "localhostProfile and the type Localhost go only together").fix("set both or neither")
	}
}
