package pod

import (
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/fieldcheck"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/pkg/workload"
)

// podCheck checks one pod template.
type podCheck struct {
	fieldcheck.Checker
	obj *facts.Object
	pod *workload.Pod
}

// forEachPod makes a rule of a check of one pod, which is given the path of the pod's spec.
func forEachPod(checkPod func(podCheck, fieldpath.Path)) func(*facts.Object, *check.Reporter) {
	return func(obj *facts.Object, report *check.Reporter) {
		pods := obj.UsedPods()
		for i := 0; i < len(pods) && !report.Full(); i++ {
			c := podCheck{fieldcheck.Checker{Report: report, Target: "submitter"}, obj, &pods[i]}
			if g := c.pod.Group; g != nil {
				c.Target, c.Dormant = "pod", obj.Cluster.MostPods(*g) == 0
			}
			checkPod(c, fieldpath.ChildValue(c.pod.Path, "spec"))
		}
		report.SortByField()
	}
}

// podContainer is a container of the template, or what the user set on a sidecar that KubeRay adds.
type podContainer struct {
	*corev1.Container
	at fieldpath.Path
	// ray marks the first container, in which KubeRay starts Ray.
	ray, init, added bool
}

func forEachContainer(checkContainer func(podCheck, podContainer)) func(*facts.Object, *check.Reporter) {
	return forEachPod(func(c podCheck, _ fieldpath.Path) {
		c.containers(func(k podContainer) { checkContainer(c, k) })
	})
}

func (c podCheck) containers(visit func(podContainer)) {
	for i := range c.pod.Spec.Containers {
		visit(podContainer{Container: &c.pod.Spec.Containers[i], at: *fieldpath.Item(c.pod.Path, "spec.containers", i), ray: i == 0})
	}
	for i := range c.pod.Spec.InitContainers {
		visit(podContainer{Container: &c.pod.Spec.InitContainers[i], at: *fieldpath.Item(c.pod.Path, "spec.initContainers", i), init: true})
	}
	if !c.head() {
		return
	}
	// The options have the field names of a container.
	cluster := c.obj.Cluster
	if o := cluster.AutoscalerOptions; o != nil && c.autoscaler() {
		visit(podContainer{added: true, at: fieldpath.ChildValue(cluster.Path, "autoscalerOptions"), Container: &corev1.Container{
			Resources: ptr.Deref(o.Resources, corev1.ResourceRequirements{}), ImagePullPolicy: ptr.Deref(o.ImagePullPolicy, ""),
			Env: o.Env, EnvFrom: o.EnvFrom, VolumeMounts: o.VolumeMounts, SecurityContext: o.SecurityContext,
		}})
	}
	if history := cluster.HistoryServerOptions; history != nil && history.CollectorOptions != nil {
		o := history.CollectorOptions
		visit(podContainer{added: true, at: fieldpath.ChildValue(cluster.Path, "historyServerOptions.collectorOptions"), Container: &corev1.Container{
			Resources: ptr.Deref(o.Resources, corev1.ResourceRequirements{}), ImagePullPolicy: ptr.Deref(o.ImagePullPolicy, ""),
			Env: o.Env, SecurityContext: o.SecurityContext,
		}})
	}
}

func (c podCheck) submitter() bool  { return c.pod.Group == nil }
func (c podCheck) head() bool       { return c.pod.Group != nil && c.pod.Group.Worker == nil }
func (c podCheck) worker() bool     { return c.pod.Group != nil && c.pod.Group.Worker != nil }
func (c podCheck) autoscaler() bool { return c.head() && c.obj.Cluster.Autoscaling() }

func (c podCheck) sidecarSubmitter() bool {
	return c.head() && c.obj.Job != nil && c.obj.Job.SubmissionMode == rayv1.SidecarMode
}

// injected reports whether the pod asks another webhook, such as Vault's or Istio's, to add to it.
func (c podCheck) injected() bool {
	for _, marks := range []map[string]string{c.pod.Annotations, c.pod.Labels} {
		for key, value := range marks {
			if (strings.Contains(key, "inject") || key == "gke-gcsfuse/volumes") && value != "false" && value != "disabled" {
				return true
			}
		}
	}
	return false
}

// howManySet counts the alternatives that are set, where Kubernetes wants exactly one.
func howManySet(alternatives ...bool) int {
	count := 0
	for _, set := range alternatives {
		if set {
			count++
		}
	}
	return count
}
