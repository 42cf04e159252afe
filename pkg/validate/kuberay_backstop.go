package validate

import (
	"cmp"
	"reflect"
	"slices"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/pkg/workload"
)

// backstop runs KubeRay's validation on the whole object, for what no rule knows of. It returns only its
// first error, so once a rule has found one of those, it would most likely be the same.
func backstop(c *check) {
	if c.refused && !c.Stored {
		return
	}
	openGates()
	if err := c.kuberayVerdict(); err != nil {
		// Fixing one error may bring the next to light, which is not the update's doing.
		c.refuseAs("spec", err.Error()).measured("refused", 0)
	}
}

func (c *check) kuberayVerdict() error {
	var spec *rayv1.RayClusterSpec
	if c.Cluster != nil {
		spec = c.Cluster.RayClusterSpec
		// labelRefs would be refused for want of ENABLE_WEBHOOKS, which is the operator's to set.
		if slices.ContainsFunc(c.Cluster.Workers(), func(g workload.Group) bool { return len(g.Worker.LabelRefs) > 0 }) {
			spec = spec.DeepCopy()
			for i := range spec.WorkerGroupSpecs {
				spec.WorkerGroupSpecs[i].LabelRefs = nil
			}
		}
	}
	switch {
	case c.Job != nil && (spec == nil || c.Cron != nil || !ordinary(*c.Job.RayJobSpec)):
		return c.kuberayJobVerdict(spec)
	case c.Service != nil:
		service := &rayv1.RayService{ObjectMeta: *c.Meta, Spec: *c.Service}
		service.Spec.RayClusterSpec = *spec
		if utils.IsIncrementalUpgradeEnabled(c.Service) {
			service.Spec.UpgradeStrategy = nil // serviceOptions has judged it, by the policy's gate.
		}
		return utils.ValidateRayServiceSpec(service)
	case c.Job != nil:
		return utils.ValidateRayClusterSpec(spec, c.Meta.Annotations)
	case spec != nil:
		return cmp.Or(utils.ValidateRayClusterUpgradeOptions(&rayv1.RayCluster{ObjectMeta: *c.Meta, Spec: *spec}),
			utils.ValidateRayClusterSpec(spec, c.Meta.Annotations))
	}
	return nil
}

// ordinary reports whether a job sets only the everyday fields, of which the rules know all that KubeRay checks.
// Then only its cluster is put to KubeRay, whose job validation starts a YAML parser even for an empty text.
func ordinary(job rayv1.RayJobSpec) bool {
	job.RayClusterSpec, job.Entrypoint, job.RuntimeEnvYAML, job.Suspend, job.ShutdownAfterJobFinishes = nil, "", "", false, false
	job.TTLSecondsAfterFinished, job.ActiveDeadlineSeconds, job.BackoffLimit, job.SubmitterPodTemplate = 0, nil, nil, nil
	return reflect.DeepEqual(&job, &ordinaryJob)
}

var ordinaryJob = rayv1.RayJobSpec{SubmissionMode: rayv1.K8sJobMode}

func (c *check) kuberayJobVerdict(spec *rayv1.RayClusterSpec) error {
	job := &rayv1.RayJob{ObjectMeta: *c.Passed, Spec: *c.Job.RayJobSpec}
	// The runtime env has been parsed already, within limits that KubeRay's parser lacks.
	job.Spec.RayClusterSpec, job.Spec.RuntimeEnvYAML = spec, ""
	err := utils.ValidateRayJobSpec(job)
	if err == nil && c.Cron != nil {
		// A RayCronJob's template is first validated without its annotations.
		job.Annotations = nil
		err = utils.ValidateRayJobSpec(job)
	}
	return err
}
