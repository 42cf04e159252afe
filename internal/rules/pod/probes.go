package pod

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/pkg/finding"
)

var podProbeInvalid = check.Rule{
	ID:       "pod-probe-invalid",
	Severity: finding.Error,
	Summary:  "A probe or a lifecycle hook has no single action, or a setting that Kubernetes refuses.",
	Check:    forEachContainer(podCheck.probes),
}

func (c podCheck) probes(k podContainer) {
	if k.LivenessProbe == nil && k.ReadinessProbe == nil && k.StartupProbe == nil && k.Lifecycle == nil {
		return
	}
	if k.init && ptr.Deref(k.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways {
		c.Invalid(k.at.Field(), "init container "+check.Quote(k.Name)+" has a probe or a lifecycle hook").
			Fix("remove it, or make the container a sidecar with restartPolicy: Always")
		return
	}
	c.probe(k.at.Child("livenessProbe"), k.LivenessProbe, false)
	c.probe(k.at.Child("readinessProbe"), k.ReadinessProbe, true)
	c.probe(k.at.Child("startupProbe"), k.StartupProbe, false)
	if k.Lifecycle != nil {
		c.hook(k.at.Child("lifecycle.postStart"), k.Lifecycle.PostStart)
		c.hook(k.at.Child("lifecycle.preStop"), k.Lifecycle.PreStop)
	}
}

func (c podCheck) probe(at *fieldpath.Path, p *corev1.Probe, readiness bool) {
	if p == nil {
		return
	}
	switch {
	case howManySet(p.Exec != nil, p.HTTPGet != nil, p.TCPSocket != nil, p.GRPC != nil) != 1:
		c.Invalid(at.Field(), "the probe does not have exactly one action").
			Fix("give it one of exec, httpGet, tcpSocket and grpc; KubeRay does not merge a probe with its own")
	case p.GRPC != nil:
		c.PortNumber(at.Child("grpc.port"), p.GRPC.Port)
	default:
		c.action(at, p.Exec, p.HTTPGet, p.TCPSocket)
	}
	count := func(name string, value int32) { c.InRange(at.Child(name), int64(value), name, 0, math.MaxInt32) }
	count("initialDelaySeconds", p.InitialDelaySeconds)
	count("timeoutSeconds", p.TimeoutSeconds)
	count("periodSeconds", p.PeriodSeconds)
	count("successThreshold", p.SuccessThreshold)
	count("failureThreshold", p.FailureThreshold)
	if !readiness && p.SuccessThreshold > 1 {
		c.Invalid(at.Child("successThreshold").Field(), "only a readiness probe may have a successThreshold above 1").Fix("set it to 1")
	}
	if grace := p.TerminationGracePeriodSeconds; grace != nil && (readiness || *grace <= 0) {
		c.Invalid(at.Child("terminationGracePeriodSeconds").Field(), "a grace period must be positive, and on a liveness or startup probe").Fix("remove it")
	}
}

func (c podCheck) hook(at *fieldpath.Path, h *corev1.LifecycleHandler) {
	if h == nil {
		return
	}
	grace := ptr.Deref(c.pod.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	switch {
	case howManySet(h.Exec != nil, h.HTTPGet != nil, h.TCPSocket != nil, h.Sleep != nil) != 1:
		c.Invalid(at.Field(), "the hook does not have exactly one action").Fix("give it one of exec, httpGet and sleep")
	case h.Sleep != nil && grace >= 0:
		c.InRange(at.Child("sleep.seconds"), h.Sleep.Seconds, "the sleep, which must fit in terminationGracePeriodSeconds,", 0, grace)
	default:
		c.action(at, h.Exec, h.HTTPGet, h.TCPSocket)
	}
}

// action checks the actions that probes and hooks share.
func (c podCheck) action(at *fieldpath.Path, exec *corev1.ExecAction, get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) {
	switch {
	case exec != nil && len(exec.Command) == 0:
		c.Required(at.Child("exec.command"), "", "the command")
	case get != nil:
		c.PortReference(at.Child("httpGet.port"), get.Port)
		c.OneOf(at.Child("httpGet.scheme"), string(get.Scheme), "scheme", "", "HTTP", "HTTPS")
	case socket != nil:
		c.PortReference(at.Child("tcpSocket.port"), socket.Port)
	}
}
