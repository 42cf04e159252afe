package pod

import (
	"math"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/pkg/finding"
)

var podSecurityContext = check.Rule{
	ID:       "pod-security-context",
	Severity: finding.Error,
	Summary:  "A security context has an invalid id or profile, or contradicts itself.",
	Check:    forEachPod(podCheck.securityContexts),
}

func (c podCheck) securityContexts(spec fieldpath.Path) {
	if s := c.pod.Spec.SecurityContext; s != nil {
		at := spec.Child("securityContext")
		c.unixID(at.Child("runAsUser"), s.RunAsUser)
		c.unixID(at.Child("runAsGroup"), s.RunAsGroup)
		c.unixID(at.Child("fsGroup"), s.FSGroup)
		for i := range s.SupplementalGroups {
			c.unixID(at.Item("supplementalGroups", i), &s.SupplementalGroups[i])
		}
		if s.FSGroupChangePolicy != nil {
			c.OneOf(at.Child("fsGroupChangePolicy"), string(*s.FSGroupChangePolicy), "fsGroup change policy", "OnRootMismatch", "Always")
		}
		c.profiles(at, s.SeccompProfile, s.AppArmorProfile)
	}
	c.containers(func(k podContainer) {
		s, at := k.SecurityContext, k.at.Child("securityContext")
		if s == nil {
			return
		}
		c.unixID(at.Child("runAsUser"), s.RunAsUser)
		c.unixID(at.Child("runAsGroup"), s.RunAsGroup)
		c.profiles(at, s.SeccompProfile, s.AppArmorProfile)
		// The API server looks for this spelling only, and lets SYS_ADMIN pass.
		escalates := ptr.Deref(s.Privileged, false) || s.Capabilities != nil && slices.Contains(s.Capabilities.Add, "CAP_SYS_ADMIN")
		if escalates && !ptr.Deref(s.AllowPrivilegeEscalation, true) {
			c.Invalid(at.Child("allowPrivilegeEscalation").Field(), "a container that is privileged or has CAP_SYS_ADMIN cannot forbid privilege escalation").
				Fix("drop the privilege, or remove allowPrivilegeEscalation")
		}
	})
}

func (c podCheck) unixID(at *fieldpath.Path, id *int64) {
	if id != nil {
		c.InRange(at, *id, "the id", 0, math.MaxInt32)
	}
}

func (c podCheck) profiles(at *fieldpath.Path, seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile) {
	if seccomp != nil {
		c.profile(at.Child("seccompProfile"), string(seccomp.Type), seccomp.LocalhostProfile)
		if local := ptr.Deref(seccomp.LocalhostProfile, ""); path.IsAbs(local) || climbs(local) {
			c.Invalid(at.Child("seccompProfile.localhostProfile").Field(), check.Quote(local)+" leads out of the kubelet's seccomp folder").Fix("use a relative path")
		}
	}
	if appArmor != nil {
		c.profile(at.Child("appArmorProfile"), string(appArmor.Type), appArmor.LocalhostProfile)
	}
}

func (c podCheck) profile(at *fieldpath.Path, kind string, local *string) {
	if c.OneOf(at.Child("type"), kind, "profile type", "RuntimeDefault", "Localhost", "Unconfined") && (kind == "Localhost") != (local != nil) {
		c.Invalid(at.Child("localhostProfile").Field(), "localhostProfile and the type Localhost go only together").Fix("set both or neither")
	}
}
