package why

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/pkg/finding"
)

// firstPod returns what blocks the first of a role's pods that is not ready, and that pod. Both are nil if all are ready.
func (q *inquiry) firstPod(pods []*pod, r role) (first *Diagnosis, culprit *pod) {
	causes := map[Cause]int{}
	for _, p := range pods {
		if d := q.pod(p, r); d != nil {
			if causes[d.Cause]++; gravest(first, d) == d {
				first, culprit = d, p
			}
		}
	}
	if first != nil && len(pods) > 1 {
		first.saw(r.name, fmt.Sprintf("this holds for %d of its %d pods", causes[first.Cause], len(pods)))
	}
	return first, culprit
}

// pod returns nil for a pod that is ready.
func (q *inquiry) pod(p *pod, r role) *Diagnosis {
	switch {
	case p.ready():
		return nil
	case p.Spec.NodeName == "":
		return q.unscheduled(p, r)
	case p.Status.Phase == corev1.PodFailed && p.Status.Reason != "":
		return diagnose(Blocked, podFailed, "node %s has ended a pod of %s: %s", p.Spec.NodeName, r.name, p.Status.Reason).
			at(r.rayField("resources")).saw(p.String(), p.Status.Message).fix("request what the pod uses, or have the node looked at")
	}
	for _, status := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		if d := q.container(p, &status, r); d != nil {
			return d
		}
	}
	if p.Status.Phase == corev1.PodPending {
		return q.podStarting(p, r)
	}
	since := cmp.Or(p.condition(corev1.PodReady).LastTransitionTime.Time, p.Meta.Created)
	return diagnose(q.patience(since, startPatience, Unknown), notReady, "a pod of %s has not been ready for %s", r.name, q.age(since)).
		saw(p.String(), p.condition(corev1.PodReady).Message).sawEvent(q.lastEvent(&p.Meta, "Unhealthy", "NodeNotReady")).
		fix("if this lasts, read `kubectl logs -n %s %s`", p.Meta.Namespace, p.Meta.Name).
		blockedBy(q.failure(r.scope, "version-worker-", "version-python-", "image-program-"))
}

// podStarting is the diagnosis for a pod that has a node, and no container that reports a fault.
func (q *inquiry) podStarting(p *pod, r role) *Diagnosis {
	var running string
	for _, status := range p.Status.InitContainerStatuses {
		if status.State.Running != nil {
			running = status.Name
		}
	}
	// The kubelet makes the sandbox once the volumes are mounted.
	sandboxed := running != "" || p.condition(corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue
	if e := q.lastEvent(&p.Meta, "FailedMount", "FailedAttachVolume"); e != nil && !sandboxed {
		return diagnose(Blocked, volume, "a volume of %s cannot be mounted", r.name).at(r.field("volumes")).sawEvent(e).
			fix("create or repair what the volume names").because(q.finding(r.field("volumes"), "missing-config", "claim-single-node"))
	}
	since := cmp.Or(p.condition(corev1.PodScheduled).LastTransitionTime.Time, p.Meta.Created)
	d := diagnose(q.patience(since, startPatience, Unknown), starting, "a pod of %s has been starting on node %s for %s", r.name, p.Spec.NodeName, q.age(since))
	if running == "" {
		return d.sawEvent(q.lastEvent(&p.Meta, "FailedCreatePodSandBox", "NetworkNotReady", "NodeNotReady")).
			fix("if this lasts, read `kubectl describe pod -n %s %s`", p.Meta.Namespace, p.Meta.Name)
	}
	d.saw(p.String(), fmt.Sprintf("init container %q has not finished", running)).fix("if this lasts, read `%s`", logs(p, running))
	if running == "wait-gcs-ready" && d.State == Unknown {
		d.because(q.finding("", "network-", "ports-no-gcs"))
	}
	return d
}

// container returns the fault that the kubelet reports for a container, or nil.
func (q *inquiry) container(p *pod, status *corev1.ContainerStatus, r role) *Diagnosis {
	name, ended := status.Name, status.State.Terminated
	waiting := cmp.Or(status.State.Waiting, &corev1.ContainerStateWaiting{})
	said := fmt.Sprintf("container %q: %s: %s", name, waiting.Reason, waiting.Message)
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull":
		field := r.containerField(name, "image")
		return diagnose(Blocked, imagePull, "%s cannot pull image %s", r.name, finding.Quote(p.container(name).Image)).at(field).
			saw(p.String(), said).sawEvent(q.lastEventWith(&p.Meta, "Failed to pull image")).
			fix("correct the image's name and tag, or add imagePullSecrets for its registry").
			because(cmp.Or(q.finding(field, "image-not-found", "image-tag-misspelt", "image-unpublished", "image-invalid", "image-architecture"),
				q.finding(r.scope, "submitter-no-pull-secret"), q.finding(r.field("imagePullSecrets"), "missing-config")))
	case "CreateContainerConfigError", "CreateContainerError":
		field := r.containerField(name, "")
		return diagnose(Blocked, containerConfig, "the kubelet cannot set up container %q of %s", name, r.name).at(field).saw(p.String(), said).
			fix("create what the container refers to, or correct the reference").
			because(cmp.Or(q.finding(field, "missing-config"), q.finding(r.scope, "image-runs-as-root")))
	case "CrashLoopBackOff", "RunContainerError":
		return q.crashed(p, name, cmp.Or(status.LastTerminationState.Terminated, &corev1.ContainerStateTerminated{Message: said}), status.RestartCount, r)
	}
	if ended != nil && ended.ExitCode != 0 {
		return q.crashed(p, name, ended, status.RestartCount, r)
	}
	// Between two crashes a container runs for a moment.
	if last := status.LastTerminationState.Terminated; last != nil && last.ExitCode != 0 && !status.Ready && ended == nil && status.RestartCount > 1 {
		return q.crashed(p, name, last, status.RestartCount, r)
	}
	return nil
}

// crashRules are the rules whose errors predict that `ray start` fails.
var crashRules = []string{"startparams-", "version-worker-", "version-python-", "image-without-ray", "image-program-", "container-command"}

func (q *inquiry) crashed(p *pod, name string, end *corev1.ContainerStateTerminated, restarts int32, r role) *Diagnosis {
	said := fmt.Sprintf("container %q ended with exit code %d (%s), and has restarted %d times\n%s", name, end.ExitCode, cmp.Or(end.Reason, "no reason"), restarts, end.Message)
	if end.Reason == "OOMKilled" {
		limit, text := p.container(name).Resources.Limits[corev1.ResourceMemory], "it has no limit"
		if !limit.IsZero() {
			text = "its limit is " + limit.String()
		}
		return diagnose(Blocked, outOfMemory, "container %q of %s runs out of memory; %s", name, r.name, text).at(r.containerField(name, "resources.limits.memory")).
			saw(p.String(), said).fix("raise the memory request and limit").because(q.finding(r.scope, "container-memory-small", "startparams-object-store"))
	}
	command := logs(p, name)
	if restarts > 0 {
		command += " --previous"
	}
	d := diagnose(Blocked, crash, "container %q of %s crashes", name, r.name).at(r.containerField(name, "")).saw(p.String(), said).fix("read `%s`", command)
	switch name {
	case "autoscaler":
		return d.because(q.failure("", "autoscaler-"))
	case p.Spec.Containers[0].Name:
		return d.because(cmp.Or(q.failure(r.scope, crashRules...), q.finding(r.scope, "container-read-only-root", "container-sidecar-first")))
	}
	return d
}

func logs(p *pod, container string) string {
	return fmt.Sprintf("kubectl logs -n %s %s -c %s", p.Meta.Namespace, p.Meta.Name, container)
}
