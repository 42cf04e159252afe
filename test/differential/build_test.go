package differential

import (
	"cmp"
	"context"
	"slices"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/common"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/pkg/workload"
)

// children returns what KubeRay creates for an object. Its builders do the work; what is here stands in for the
// parts of its controllers that are not exported.
func children(ctx context.Context, w *workload.Workload) ([]client.Object, error) {
	c := &rayv1.RayCluster{ObjectMeta: metav1.ObjectMeta{Name: w.Meta.Name, Namespace: w.Meta.Namespace}, Spec: *w.Cluster.DeepCopy()}
	if w.Kind != workload.RayCluster {
		c.Name += "-abcde"
	}
	var objects []client.Object
	if w.Job != nil {
		if objects = submitter(w.Job.RayJobSpec, c); !w.OwnsCluster() {
			return objects, nil
		}
	}
	objects = append(objects, pods(ctx, c.DeepCopy(), utils.CRDType(w.Kind))...)
	head, err := common.BuildServiceForHeadPod(ctx, *c, nil, c.Spec.HeadServiceAnnotations)
	if err != nil {
		return nil, err
	}
	services := []*corev1.Service{head}
	if w.Service != nil {
		// It fails only for want of a serve port, which is another rule's matter.
		if serve, err := common.BuildServeServiceForRayService(ctx, rayv1.RayService{ObjectMeta: *w.Meta, Spec: *w.Service}, *c); err == nil {
			services = append(services, serve)
		}
	}
	for _, service := range services {
		slices.SortStableFunc(service.Spec.Ports, func(a, b corev1.ServicePort) int { return cmp.Compare(a.Name, b.Name) })
		objects = append(objects, service)
	}
	return objects, nil
}

// submitter returns the Job and the pod that the Job controller makes of it, or adds the sidecar to the cluster.
func submitter(job *rayv1.RayJobSpec, c *rayv1.RayCluster) []client.Object {
	if head := &c.Spec.HeadGroupSpec.Template.Spec; job.SubmissionMode == rayv1.SidecarMode {
		head.Containers, head.RestartPolicy = append(head.Containers, common.GetDefaultSubmitterContainer(&c.Spec)), corev1.RestartPolicyNever
	}
	if job.SubmissionMode != rayv1.K8sJobMode {
		return nil
	}
	template := common.GetSubmitterTemplate(job, &c.Spec)
	if utils.IsK8sAuthEnabled(c.Spec.AuthOptions) {
		common.AddRayTokenVolume(&template.Spec)
	}
	spec := batchv1.JobSpec{Template: template}
	if job.SubmitterConfig != nil {
		spec.BackoffLimit = job.SubmitterConfig.BackoffLimit
	}
	return []client.Object{&batchv1.Job{ObjectMeta: c.ObjectMeta, Spec: spec}, &corev1.Pod{ObjectMeta: c.ObjectMeta, Spec: *template.Spec.DeepCopy()}}
}

// pods changes c, as KubeRay's builders do.
func pods(ctx context.Context, c *rayv1.RayCluster, creator utils.CRDType) []client.Object {
	address, port := "head.default.svc.cluster.local", "6379"
	build := func(template corev1.PodTemplateSpec, node rayv1.RayNodeType, params map[string]string) client.Object {
		common.SetDefaultCollectorImage(c, &template, "collector:1")
		return new(common.BuildPod(ctx, template, node, params, port, utils.IsAutoscalingEnabled(&c.Spec), creator, address, nil, c.Spec.RayVersion))
	}
	head := &c.Spec.HeadGroupSpec
	head.RayStartParams = map[string]string{}
	objects := []client.Object{
		build(common.DefaultHeadPodTemplate(ctx, *c, *head, utils.PodName(c.Name, rayv1.HeadNode, true), port), rayv1.HeadNode, head.RayStartParams),
	}
	for _, group := range c.Spec.WorkerGroupSpecs {
		group.RayStartParams = map[string]string{}
		name := utils.PodName(c.Name+"-"+group.GroupName, rayv1.WorkerNode, true)
		template := common.DefaultWorkerPodTemplate(ctx, *c, group, name, address, port, group.GroupName+"-abcde", 0, 0)
		objects = append(objects, build(template, rayv1.WorkerNode, group.RayStartParams))
	}
	return objects
}
