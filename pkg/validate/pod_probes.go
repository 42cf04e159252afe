package validate

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func (f forecast) probes(k podContainer) {
	if k.LivenessProbe == nil && k.ReadinessProbe == nil && k.StartupProbe == nil && k.Lifecycle == nil {
		return
	}
	if k.init && ptr.Deref(k.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways {
		f.refuse(k.at.path(), "init container "+q(k.Name)+" has a probe or a lifecycle hook").
			fix("remove it, or make the container a sidecar with restartPolicy: Always")
		return
	}
	f.probe(k.at.field("livenessProbe"), k.LivenessProbe, false)
	f.probe(k.at.field("readinessProbe"), k.ReadinessProbe, true)
	f.probe(k.at.field("startupProbe"), k.StartupProbe, false)
	if k.Lifecycle != nil {
		f.hook(k.at.field("lifecycle.postStart"), k.Lifecycle.PostStart)
		f.hook(k.at.field("lifecycle.preStop"), k.Lifecycle.PreStop)
	}
}

func (f forecast) probe(at *spot, p *corev1.Probe, readiness bool) {
	if p == nil {
		return
	}
	switch {
	case howManySet(p.Exec != nil, p.HTTPGet != nil, p.TCPSocket != nil, p.GRPC != nil) != 1:
		f.refuse(at.path(), "the probe does not have exactly one action").
			fix("give it one of exec, httpGet, tcpSocket and grpc; KubeRay does not merge a probe with its own")
	case p.GRPC != nil:
		f.portNumber(at.field("grpc.port"), p.GRPC.Port)
	default:
		f.action(at, p.Exec, p.HTTPGet, p.TCPSocket)
	}
	count := func(name string, value int32) { f.between(at.field(name), int64(value), name, 0, math.MaxInt32) }
	count("initialDelaySeconds", p.InitialDelaySeconds)
	count("timeoutSeconds", p.TimeoutSeconds)
	count("periodSeconds", p.PeriodSeconds)
	count("successThreshold", p.SuccessThreshold)
	count("failureThreshold", p.FailureThreshold)
	if !readiness && p.SuccessThreshold > 1 {
		f.refuse(at.field("successThreshold").path(), "only a readiness probe may have a successThreshold above 1").fix("set it to 1")
	}
	if grace := p.TerminationGracePeriodSeconds; grace != nil && (readiness || *grace <= 0) {
		f.refuse(at.field("terminationGracePeriodSeconds").path(), "a grace period must be positive, and on a liveness or startup probe").fix("remove it")
	}
}

func (f forecast) hook(at *spot, h *corev1.LifecycleHandler) {
	if h == nil {
		return
	}
	grace := ptr.Deref(f.pod.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	switch {
	case howManySet(h.Exec != nil, h.HTTPGet != nil, h.TCPSocket != nil, h.Sleep != nil) != 1:
		f.refuse(at.path(), "the hook does not have exactly one action").fix("give it one of exec, httpGet and sleep")
	case h.Sleep != nil && grace >= 0:
		f.between(at.field("sleep.seconds"), h.Sleep.Seconds, "the sleep, which must fit in terminationGracePeriodSeconds,", 0, grace)
	default:
		f.action(at, h.Exec, h.HTTPGet, h.TCPSocket)
	}
}

// action checks the actions that probes and hooks share.
func (f forecast) action(at *spot, exec *corev1.ExecAction, get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) {
	switch {
	case exec != nil && len(exec.Command) == 0:
		f.need(at.field("exec.command"), "", "the command")
	case get != nil:
		f.portReference(at.field("httpGet.port"), get.Port)
		f.among(at.field("httpGet.scheme"), string(get.Scheme), "scheme", "", "HTTP", "HTTPS")
	case socket != nil:
		f.portReference(at.field("tcpSocket.port"), socket.Port)
	}
}
